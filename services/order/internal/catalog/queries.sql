-- name: PutProduct :one
INSERT INTO products (id, name, kind, price, stock, opening_stock, archived, purchase_limit, tax_free, earn_rate_bps, cancel_window)
VALUES (@id, @name, @kind, @price, sqlc.narg(stock), sqlc.narg(stock), @archived, @purchase_limit, @tax_free, @earn_rate_bps, @cancel_window)
ON CONFLICT (id) DO UPDATE SET name = excluded.name, price = excluded.price, archived = excluded.archived,
    purchase_limit = excluded.purchase_limit, tax_free = excluded.tax_free, earn_rate_bps = excluded.earn_rate_bps,
    cancel_window = excluded.cancel_window
WHERE products.kind = excluded.kind OR CAST(@any_kind AS BOOLEAN)
RETURNING *;

-- name: GetProduct :one
SELECT * FROM products WHERE id = @id;

-- The ids are the keys of a JSON object, which is the one kind of list that both databases read alike.
-- name: GetProducts :many
SELECT * FROM products WHERE id IN (SELECT key FROM json_each(@ids));

-- name: ListProducts :many
SELECT * FROM products WHERE id > @after AND (NOT archived OR CAST(@with_archived AS BOOLEAN)) ORDER BY id LIMIT @size;

-- name: LockProduct :one
UPDATE products SET stock = stock WHERE id = @id RETURNING *;

-- name: TakeStock :exec
UPDATE products SET stock = stock - CAST(@units AS BIGINT) WHERE id = @id AND stock >= CAST(@units AS BIGINT);

-- name: RecordAdjustment :exec
INSERT INTO stock_adjustments (product_id, id, delta, reason, created_at) VALUES (@product_id, @id, @delta, @reason, @created_at);

-- name: PutNight :exec
INSERT INTO nights (product_id, night, price, blocked) VALUES (@product_id, @night, @price, @blocked)
ON CONFLICT (product_id, night) DO UPDATE SET price = excluded.price, blocked = excluded.blocked;

-- name: ListNights :many
SELECT * FROM nights WHERE product_id = @product_id AND night >= @first AND night <= @last ORDER BY night;

-- name: BookNight :exec
INSERT INTO nights (product_id, night, booked) SELECT CAST(@product_id AS TEXT), CAST(@night AS TEXT), CAST(@rooms AS BIGINT)
WHERE CAST(@rooms AS BIGINT) <= CAST(@capacity AS BIGINT)
ON CONFLICT (product_id, night) DO UPDATE SET booked = nights.booked + excluded.booked
WHERE NOT nights.blocked AND nights.booked + excluded.booked <= CAST(@capacity AS BIGINT);

-- name: FreeNight :exec
UPDATE nights SET booked = booked - @rooms WHERE product_id = @product_id AND night = @night;

-- name: MostBooked :one
SELECT CAST(COALESCE(max(booked), 0) AS BIGINT) FROM nights WHERE product_id = @product_id AND night >= @first;
