-- name: CreateEndpoint :exec
INSERT INTO endpoints (id, url, description, event_types, created_at) VALUES ($1, $2, $3, $4, $5);

-- name: GetEndpoint :one
SELECT * FROM endpoints WHERE id = $1;

-- name: ListEndpoints :many
SELECT * FROM endpoints ORDER BY id;

-- name: SetFailingSince :exec
UPDATE endpoints SET failing_since = $2 WHERE id = $1;

-- name: DeleteEndpoint :execrows
DELETE FROM endpoints WHERE id = $1;

-- name: CreateDeliveries :many
-- Adding 10^12 pads the position, so that ids sort as the feed does.
INSERT INTO deliveries (id, endpoint_id, event_id, event_type, order_id, status, created_at, queued_at, next_attempt_at)
SELECT 'dlv_' || CAST(1000000000000 + position AS TEXT) || '_' || CAST(sqlc.arg(endpoint_id) AS TEXT), CAST(sqlc.arg(endpoint_id) AS TEXT),
    events.id, type, events.order_id, 'PENDING', CAST(sqlc.arg(now) AS BIGINT), CAST(sqlc.arg(now) AS BIGINT), CAST(sqlc.arg(now) AS BIGINT)
FROM events
WHERE position > CAST(sqlc.arg(after) AS BIGINT) AND position <= CAST(sqlc.arg(through) AS BIGINT)
    AND (CAST(sqlc.arg(event_types) AS TEXT) = '' OR ' ' || CAST(sqlc.arg(event_types) AS TEXT) || ' ' LIKE '% ' || type || ' %')
ORDER BY position
RETURNING id;

-- name: GetDelivery :one
SELECT sqlc.embed(deliveries), sqlc.embed(endpoints)
FROM deliveries JOIN endpoints ON endpoints.id = deliveries.endpoint_id WHERE deliveries.id = $1;

-- name: ListDeliveries :many
SELECT * FROM deliveries WHERE endpoint_id = $1 AND status = $2 AND id < $3
ORDER BY id DESC LIMIT CAST(sqlc.arg(size) AS BIGINT);

-- name: RecordAttempt :exec
UPDATE deliveries SET attempts = attempts + 1, status = $3, response_status = $4, error = $5, last_attempt_at = $6, next_attempt_at = $7
WHERE id = $1 AND round = $2;

-- name: BeginRound :one
UPDATE deliveries SET round = round + 1, status = 'PENDING', queued_at = sqlc.arg(now), next_attempt_at = sqlc.arg(now)
WHERE deliveries.id = sqlc.arg(id) AND endpoint_id IN (SELECT endpoints.id FROM endpoints)
RETURNING endpoint_id, round;

-- name: OldestPending :one
SELECT CAST(coalesce(min((
    SELECT queued_at FROM deliveries WHERE endpoint_id = endpoints.id AND status = 'PENDING' ORDER BY deliveries.id LIMIT 1
)), 0) AS BIGINT) FROM endpoints;

-- name: PurgeDeliveries :execrows
DELETE FROM deliveries WHERE id IN (SELECT old.id FROM deliveries AS old WHERE old.queued_at < $1 ORDER BY old.queued_at LIMIT 5000);
