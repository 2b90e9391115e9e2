-- name: InsertEvent :exec
INSERT INTO events (id, type, order_id, created_at, case_id, refund_id, amount, tax_free_amount, code, body)
VALUES (@id, @type, @order_id, @created_at, @case_id, @refund_id, @amount, @tax_free_amount, @code, @body);
