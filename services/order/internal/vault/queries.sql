-- name: Put :exec
INSERT INTO vault (name, key_id, sealed) VALUES (@name, @key_id, @sealed)
ON CONFLICT (name) DO UPDATE SET key_id = excluded.key_id, sealed = excluded.sealed;

-- name: PutIfAbsent :exec
INSERT INTO vault (name, key_id, sealed) VALUES (@name, @key_id, @sealed) ON CONFLICT (name) DO NOTHING;

-- name: Get :one
SELECT sealed FROM vault WHERE name = @name;

-- name: Delete :exec
DELETE FROM vault WHERE name = @name;

-- name: ListUnderOtherKeys :many
SELECT name, sealed FROM vault WHERE (key_id < @key_id OR key_id > @key_id) AND name > @after ORDER BY name LIMIT @size;

-- name: Reseal :exec
UPDATE vault SET key_id = @key_id, sealed = @sealed WHERE name = @name AND sealed = @previous;

-- name: CountUnderOtherKeys :one
SELECT count(*) FROM vault WHERE key_id < @key_id OR key_id > @key_id;
