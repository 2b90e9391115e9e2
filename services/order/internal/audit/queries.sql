-- name: CountOrders :one
SELECT count(*) FROM orders;

-- name: ListOrders :many
SELECT id, version, status, due_at, held_reference, body FROM orders WHERE id >= @first ORDER BY id LIMIT @size;

-- name: ListEvents :many
SELECT order_id, type, refund_id, amount FROM events WHERE id >= @first AND id <= @last ORDER BY id;

-- The cases that wait for a person, or that a person has answered.
-- name: ListCases :many
SELECT order_id, kind FROM cases WHERE order_id >= @first AND order_id <= @last AND resolved_by <> 'hanbeon';
