-- What a year leaves behind besides orders: a delivery for each sale (the last 1% still pending), an
-- audit entry for every other order, and a case and a failure for one order in 200.
INSERT INTO endpoints (id, url, description, event_types, created_at) VALUES
    ('ep_busy', 'https://shop.example.com/events', '', 'order.paid', 1), ('ep_quiet', 'https://shop.example.com/cases', '', 'case.opened', 1);

INSERT INTO deliveries (id, endpoint_id, event_id, event_type, order_id, status, attempts, created_at, queued_at)
SELECT 'dlv_' || 1000000000000 + position || '_ep_busy', 'ep_busy', id, type, order_id,
    CASE WHEN position > (SELECT position * 0.99 FROM feed_head) THEN 'PENDING' ELSE 'SUCCEEDED' END, 1, created_at,
    extract(epoch FROM now()) * 1e6
FROM events WHERE type = 'order.paid';

INSERT INTO audit_entries (id, created_at, actor, action, subject, detail, outcome, address, request_id)
SELECT 'aud_' || substr(id, 5), 1, 'staff:desk' || right(reference, 1), 'GetOrder', id, '{}', 'OK', '192.0.2.1', ''
FROM orders WHERE reference ~ '^ref-.*[02468]$';

INSERT INTO cases (id, order_id, cause, kind, refund_id, summary, created_at, resolved_at)
SELECT 'case_' || substr(id, 5), id, 'tax', 'TAX_MISMATCH', '', 'Toss recorded another tax-free amount.', 1, CASE WHEN reference !~ '000$' THEN 2 END
FROM orders WHERE reference ~ '[02468]00$';

UPDATE orders SET body = left(body, -1) ||
    ',"failures":[{"paymentKey":"second","type":"SECOND_APPROVAL","message":"A second payment.","createdAt":"2027-01-01T00:00:00Z","cancelStatus":"SUCCEEDED"}]}'
WHERE id IN (SELECT order_id FROM cases);
INSERT INTO failed_orders SELECT order_id FROM cases;

ANALYZE endpoints, deliveries, audit_entries, cases, failed_orders;
