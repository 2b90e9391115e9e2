-- name: Get :one
SELECT request_hash, resource_id FROM idempotency_keys WHERE id = @id;

-- name: Record :exec
INSERT INTO idempotency_keys (id, request_hash, resource_id, created_at) VALUES (@id, @request_hash, @resource_id, @created_at)
ON CONFLICT (id) DO NOTHING;
