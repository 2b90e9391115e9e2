-- name: GetCart :one
SELECT items FROM carts WHERE customer_id = @customer_id;

-- name: LockCart :execrows
UPDATE carts SET items = items WHERE customer_id = @customer_id;

-- name: PutCart :exec
INSERT INTO carts (customer_id, items) VALUES (@customer_id, @items) ON CONFLICT (customer_id) DO UPDATE SET items = excluded.items;

-- name: DeleteCart :exec
DELETE FROM carts WHERE customer_id = @customer_id;
