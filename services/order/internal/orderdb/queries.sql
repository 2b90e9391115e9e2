-- name: InsertOrder :exec
INSERT INTO orders (id, version, status, due_at, customer_id, reference, body)
VALUES (@id, @version, @status, @due_at, @customer_id, @reference, @body);

-- name: UpdateOrder :exec
UPDATE orders SET version = @version, status = @status, due_at = @due_at, held_reference = @held_reference,
    payment_key = @payment_key, approval_number = @approval_number, body = @body
WHERE id = @id AND version = @read_version;

-- name: GetOrder :one
SELECT body, EXISTS (SELECT 1 FROM carts WHERE carts.customer_id = orders.customer_id) AS has_cart FROM orders WHERE id = @id;

-- name: ReferenceHolder :one
SELECT id FROM orders WHERE held_reference = CAST(@reference AS TEXT);

-- name: Reschedule :exec
UPDATE orders SET due_at = @due_at WHERE id = @id AND version = @read_version;

-- name: ListDue :many
SELECT id, CAST(due_at AS BIGINT) AS due_at FROM orders WHERE orders.due_at <= CAST(@now AS BIGINT) ORDER BY orders.due_at LIMIT @size;

-- name: ClaimDue :execrows
UPDATE orders SET due_at = CAST(@until AS BIGINT) WHERE id = @id AND due_at = CAST(@due_at AS BIGINT);

-- Each way of listing has a query of its own, so that each has an index to walk.

-- name: ListOrders :many
SELECT body FROM orders WHERE id >= @first AND id < @before ORDER BY id DESC LIMIT @size;

-- name: ListByStatus :many
SELECT body FROM orders WHERE (status, id) >= (CAST(@status AS TEXT), CAST(@first AS TEXT))
    AND (status, id) < (CAST(@status AS TEXT), CAST(@before AS TEXT))
ORDER BY status DESC, id DESC LIMIT @size;

-- name: ListByCustomer :many
SELECT body FROM orders WHERE customer_id = CAST(@customer_id AS TEXT) AND id >= @first AND id < @before
    AND (CAST(@status AS TEXT) = '' OR status = CAST(@status AS TEXT))
ORDER BY id DESC LIMIT @size;

-- name: Search :many
SELECT body FROM orders
WHERE (id = CAST(@term AS TEXT) OR id = lower(CAST(@term AS TEXT)) OR reference = CAST(@term AS TEXT) OR customer_id = CAST(@term AS TEXT)
        OR payment_key = CAST(@term AS TEXT) OR approval_number = CAST(@digits AS TEXT)
        OR id = (SELECT max(order_id) FROM order_aliases WHERE alias IN (CAST(@term AS TEXT), CAST(@digits AS TEXT))))
    AND id || '' >= CAST(@first AS TEXT) AND id || '' < CAST(@before AS TEXT)
    AND (CAST(@status AS TEXT) = '' OR status = CAST(@status AS TEXT))
    AND (CAST(@customer_id AS TEXT) = '' OR customer_id = CAST(@customer_id AS TEXT))
    AND (CAST(@reference AS TEXT) = '' OR reference = CAST(@reference AS TEXT))
ORDER BY id || '' DESC LIMIT @size; -- the || keeps the planner from walking every order by id

-- name: AddAlias :exec
INSERT INTO order_aliases (alias, order_id) VALUES (@alias, @order_id) ON CONFLICT (alias, order_id) DO NOTHING;

-- name: MarkFailed :exec
INSERT INTO failed_orders (order_id) VALUES (@order_id) ON CONFLICT (order_id) DO NOTHING;

-- name: ListFailed :many
SELECT o.body FROM failed_orders f JOIN orders o ON o.id = f.order_id WHERE f.order_id < @before ORDER BY f.order_id DESC LIMIT @size;

-- name: OpenCase :execrows
INSERT INTO cases (id, order_id, cause, kind, refund_id, summary, created_at)
VALUES (@id, @order_id, @cause, @kind, @refund_id, @summary, @created_at)
ON CONFLICT (order_id, cause) DO NOTHING;

-- name: ResolveCase :exec
UPDATE cases SET resolved_at = CAST(@resolved_at AS BIGINT), resolved_by = @resolved_by, note = @note
WHERE order_id = @order_id AND cause = @cause AND resolved_at IS NULL;

-- name: GetCase :one
SELECT * FROM cases WHERE id = @id;

-- name: ListOpenCases :many
SELECT * FROM cases WHERE resolved_at IS NULL AND id < @before ORDER BY id DESC LIMIT @size;

-- name: ListCases :many
SELECT * FROM cases WHERE id < @before AND (resolved_at IS NOT NULL OR CAST(@open AS BOOLEAN)) ORDER BY id DESC LIMIT @size;

-- name: ListCasesOfOrder :many
SELECT * FROM cases WHERE order_id = @order_id AND id < @before
    AND ((resolved_at IS NULL AND CAST(@open AS BOOLEAN)) OR (resolved_at IS NOT NULL AND CAST(@resolved AS BOOLEAN)))
ORDER BY id DESC LIMIT @size;

-- name: CountOpenCases :one
SELECT count(*) FROM cases WHERE resolved_at IS NULL;
