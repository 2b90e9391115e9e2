-- name: PutCoupon :one
INSERT INTO coupons (code, display_code, amount_off, percent_off, max_discount, min_amount, max_uses, max_uses_per_customer,
    product_ids, customer_id, expires_at)
VALUES (@code, @display_code, @amount_off, @percent_off, @max_discount, @min_amount, @max_uses, @max_uses_per_customer,
    @product_ids, @customer_id, @expires_at)
ON CONFLICT (code) DO UPDATE SET display_code = excluded.display_code, amount_off = excluded.amount_off,
    percent_off = excluded.percent_off, max_discount = excluded.max_discount, min_amount = excluded.min_amount,
    max_uses = excluded.max_uses, max_uses_per_customer = excluded.max_uses_per_customer,
    product_ids = excluded.product_ids, customer_id = excluded.customer_id, expires_at = excluded.expires_at
RETURNING *;

-- name: GetCoupon :one
SELECT * FROM coupons WHERE code = @code;

-- name: ListCoupons :many
SELECT * FROM coupons WHERE code > @after ORDER BY code LIMIT @size;

-- name: CountUse :one
UPDATE coupons SET used = used + @uses WHERE code = @code RETURNING *;

-- name: GetCustomerUses :one
SELECT CAST(COALESCE(max(used), 0) AS BIGINT) FROM coupon_uses WHERE code = @code AND customer_id = @customer_id;

-- name: AddCustomerUse :one
INSERT INTO coupon_uses (code, customer_id, used) VALUES (@code, @customer_id, 1)
ON CONFLICT (code, customer_id) DO UPDATE SET used = coupon_uses.used + 1
RETURNING used;

-- name: ReturnCustomerUse :exec
UPDATE coupon_uses SET used = used - 1 WHERE code = @code AND customer_id = @customer_id;
