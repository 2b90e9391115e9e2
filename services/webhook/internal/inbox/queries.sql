-- name: AddEvent :one
-- The first vouched event does not wait out the delay that an unvouched lookup was given.
INSERT INTO inbox (order_id, last_event, ticket, vouched, failures, trace_link, received_at, due_at)
VALUES (sqlc.arg(order_id), sqlc.arg(event_id), sqlc.arg(event_id), sqlc.arg(vouched), 0, sqlc.arg(trace_link), sqlc.arg(now), sqlc.arg(now))
ON CONFLICT (order_id) DO UPDATE SET
    last_event = excluded.last_event,
    vouched = inbox.vouched OR excluded.vouched,
    ticket = CASE WHEN excluded.vouched AND NOT inbox.vouched THEN excluded.ticket ELSE inbox.ticket END,
    due_at = CASE WHEN excluded.vouched AND NOT inbox.vouched THEN excluded.due_at ELSE inbox.due_at END
RETURNING ticket;

-- name: GetEntry :one
SELECT * FROM inbox WHERE order_id = $1;

-- name: ListDue :many
SELECT order_id, ticket FROM inbox WHERE due_at <= $1 ORDER BY due_at, order_id LIMIT 1000;

-- name: Clear :execrows
DELETE FROM inbox WHERE order_id = $1 AND last_event = $2;

-- name: Postpone :exec
UPDATE inbox SET due_at = $3, failures = $4 WHERE order_id = $1 AND ticket = $2;

-- name: Reassign :many
UPDATE inbox SET ticket = sqlc.arg(ticket), due_at = sqlc.arg(now)
WHERE inbox.due_at < sqlc.arg(overdue)
  AND inbox.order_id IN (SELECT late.order_id FROM inbox AS late WHERE late.due_at < sqlc.arg(overdue) ORDER BY late.due_at LIMIT 100)
RETURNING order_id;

-- name: Measure :one
SELECT count(*) AS size, CAST(COALESCE(min(received_at), 0) AS BIGINT) AS oldest FROM inbox;
