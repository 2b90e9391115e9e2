-- name: PeekFeed :one
-- The ORDER BY holds the planner to the index, whatever its statistics say.
SELECT feed_head.position AS head,
    (SELECT count(*) FROM (SELECT 1 FROM events WHERE events.position IS NULL ORDER BY events.position LIMIT 1) AS one) AS waiting
FROM feed_head WHERE feed_head.id = 1;

-- name: LockFeedHead :one
UPDATE feed_head SET position = position WHERE id = 1 RETURNING position;

-- name: SetFeedHead :exec
UPDATE feed_head SET position = $1 WHERE id = 1;

-- name: AssignPositions :execrows
-- In order of id, which for one order is the order of its versions.
WITH waiting AS MATERIALIZED (
    SELECT id FROM events WHERE position IS NULL
), batch AS (
    SELECT id, row_number() OVER (ORDER BY id) AS place FROM waiting ORDER BY id LIMIT CAST(sqlc.arg(batch_size) AS BIGINT)
)
UPDATE events SET position = CAST(sqlc.arg(head) AS BIGINT) + batch.place FROM batch WHERE events.id = batch.id;

-- name: ListFeed :many
-- Stops at the event that takes the page past max_bytes.
SELECT id, position, type, order_id, created_at, case_id, refund_id, amount, tax_free_amount, code, body
FROM (
    SELECT *, sum(octet_length(body)) OVER (ORDER BY position) - octet_length(body) AS bytes_before FROM events
    WHERE position > CAST(sqlc.arg(after) AS BIGINT) AND position <= CAST(sqlc.arg(through) AS BIGINT)
) AS page
WHERE bytes_before < CAST(sqlc.arg(max_bytes) AS BIGINT)
ORDER BY position;

-- name: GetEvent :one
SELECT * FROM events WHERE id = $1;

-- name: ListHistory :many
SELECT type, created_at, case_id, refund_id, amount, code FROM events
WHERE id >= sqlc.arg(first) AND id <= sqlc.arg(last) ORDER BY id;
