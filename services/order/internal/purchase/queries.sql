-- name: GetCount :one
SELECT CAST(COALESCE(max(units), 0) AS BIGINT) FROM purchase_counts WHERE customer_id = @customer_id AND product_id = @product_id;

-- The first purchase is not checked here: an order over the limit by itself is never created.
-- name: AddToCount :exec
INSERT INTO purchase_counts (customer_id, product_id, units) VALUES (@customer_id, @product_id, @units)
ON CONFLICT (customer_id, product_id) DO UPDATE SET units = purchase_counts.units + excluded.units
WHERE CAST(@most AS BIGINT) = 0 OR purchase_counts.units + excluded.units <= CAST(@most AS BIGINT);

-- name: TakeFromCount :exec
UPDATE purchase_counts SET units = units - @units WHERE customer_id = @customer_id AND product_id = @product_id;

-- Revives the customer's oldest refunded purchase of the product, or else adds one.
-- name: Grant :exec
INSERT INTO purchases (customer_id, product_id, first_order_id, order_id, status)
VALUES (@customer_id, @product_id, COALESCE((
    SELECT min(p.first_order_id) FROM purchases p
    WHERE p.customer_id = @customer_id AND p.product_id = @product_id AND p.status = 'REFUNDED'
), @order_id), @order_id, 'ACTIVE')
ON CONFLICT (customer_id, product_id, first_order_id) DO UPDATE SET order_id = excluded.order_id, status = 'ACTIVE'
WHERE purchases.status = 'REFUNDED';

-- name: SetStatus :exec
UPDATE purchases SET status = @status WHERE customer_id = @customer_id AND product_id = @product_id AND order_id = @order_id;

-- name: List :many
SELECT * FROM purchases
WHERE customer_id = @customer_id AND (product_id, first_order_id) > (CAST(@after_product AS TEXT), CAST(@after_order AS TEXT))
ORDER BY product_id, first_order_id LIMIT @size;
