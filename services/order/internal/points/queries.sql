-- name: AddToTotal :one
INSERT INTO point_totals (customer_id, total, entries) VALUES (@customer_id, @delta, 1)
ON CONFLICT (customer_id) DO UPDATE SET total = point_totals.total + excluded.total, entries = point_totals.entries + 1
RETURNING entries;

-- name: AddEntry :exec
INSERT INTO point_entries (customer_id, number, delta, reason, order_id, created_at, spendable_at)
VALUES (@customer_id, @number, @delta, @reason, @order_id, @created_at, @spendable_at);

-- name: GetBalance :one
SELECT total, CAST(COALESCE((
    SELECT sum(delta) FROM point_entries e WHERE e.customer_id = t.customer_id AND e.spendable_at > CAST(@now AS BIGINT)
), 0) AS BIGINT) AS pending
FROM point_totals t WHERE t.customer_id = @customer_id;

-- name: ListEntries :many
SELECT * FROM point_entries WHERE customer_id = @customer_id AND number < @before ORDER BY number DESC LIMIT @size;
