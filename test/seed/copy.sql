SET LOCAL work_mem = '256MB';
SET LOCAL jit = off;

-- Turns a document into a format() string: 1 is the id, 2 the time, 3 the paymentKey, 4 the copy's
-- number, 5 its customer's and 6 its approval number.
CREATE FUNCTION pg_temp.stencil(body text, o orders) RETURNS text LANGUAGE sql AS $$
    SELECT regexp_replace(
        replace(replace(replace(replace(replace(replace(body, '%', '%%'),
            substr(o.id, 5), '%1$s'),
            coalesce(o.payment_key, '(none)'), '%3$s'),
            o.reference, 'ref-%4$s'),
            o.customer_id, 'customer-%5$s'),
            '"' || coalesce(o.approval_number, '(none)') || '"', '"%6$s"'),
        '"(createdAt|updatedAt|paidAt|approvedAt|completedAt|waitingSince|at)":"[^"]+"', '"\1":"%2$s"', 'g')
$$;

CREATE TEMP TABLE copies ON COMMIT DROP AS
SELECT n, original, ms * 1000 AS micros,
    -- An id is the time in base 32, then random digits.
    (SELECT string_agg(substr('0123456789abcdefghijklmnopqrstuv', ((ms << 2 >> (45 - 5 * i)) & 31)::int + 1, 1), '' ORDER BY i)
        FROM generate_series(0, 9) AS i) || left(md5(n::text), 22) AS id,
    to_char(to_timestamp(ms / 1000.0) AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS time,
    'seed' || md5('key' || n) AS payment_key,
    n % (:count / 5 + 1) AS customer,
    (10000000 + n)::text AS approval
FROM (
    SELECT n, (extract(epoch FROM now() - interval '1 hour') * 1000)::bigint - 365 * 86400000::bigint * (:count - n) / :count AS ms
    FROM generate_series(1, :count) AS n
) AS times
JOIN (VALUES :patterns) AS patterns (first, last, original) ON n % 100 BETWEEN first AND last
ORDER BY n;
ANALYZE copies;

CREATE TEMP TABLE originals ON COMMIT DROP AS
SELECT o.*, pg_temp.stencil(o.body, o) AS stencil, r.version AS record_version, r.sealed_under, pg_temp.stencil(r.body, o) AS record_stencil
FROM orders o JOIN payment.records r ON r.order_id = o.id WHERE o.id IN (SELECT original FROM copies);

CREATE TEMP TABLE original_events ON COMMIT DROP AS
SELECT e.*, pg_temp.stencil(e.body, o) AS stencil, pg_temp.stencil(e.refund_id, o) AS refund_stencil
FROM events e JOIN orders o ON o.id = e.order_id WHERE o.id IN (SELECT id FROM originals);
ANALYZE originals, original_events;

INSERT INTO orders (id, version, status, customer_id, reference, held_reference, payment_key, approval_number, body)
SELECT 'ord_' || c.id, o.version, o.status, 'customer-' || c.customer, 'ref-' || c.n,
    CASE WHEN o.held_reference IS NOT NULL THEN 'ref-' || c.n END,
    CASE WHEN o.payment_key IS NOT NULL THEN c.payment_key END,
    CASE WHEN o.approval_number IS NOT NULL THEN c.approval END,
    format(o.stencil, c.id, c.time, c.payment_key, c.n, c.customer, c.approval)
FROM copies c JOIN originals o ON o.id = c.original;

INSERT INTO payment.records (order_id, version, pending_sent, sealed_under, body)
SELECT 'ord_' || c.id, o.record_version, false, o.sealed_under, format(o.record_stencil, c.id, c.time, c.payment_key, c.n, c.customer, c.approval)
FROM copies c JOIN originals o ON o.id = c.original;

INSERT INTO payment.settlements (payment_key, transaction_key, cancel, amount, fee, fee_vat, payout_amount, payout_date)
SELECT c.payment_key, s.transaction_key, s.cancel, s.amount, s.fee, s.fee_vat, s.payout_amount, (left(c.time, 10)::date + 7)::text
FROM copies c JOIN originals o ON o.id = c.original JOIN payment.settlements s ON s.payment_key = o.payment_key
ORDER BY 1;

-- The rest is what the sequencer would have done, under its lock.
CREATE TEMP TABLE old_head ON COMMIT DROP AS SELECT position FROM feed_head FOR UPDATE;

INSERT INTO events (id, position, type, order_id, created_at, case_id, refund_id, amount, tax_free_amount, code, body)
SELECT 'evt_' || c.id || right(e.id, 9), (SELECT position FROM old_head) + row_number() OVER (ORDER BY c.n, e.position), e.type, 'ord_' || c.id,
    c.micros, '', format(e.refund_stencil, c.id), e.amount, e.tax_free_amount, e.code,
    format(e.stencil, c.id, c.time, c.payment_key, c.n, c.customer, c.approval)
FROM (SELECT * FROM copies ORDER BY n) AS c
CROSS JOIN LATERAL (SELECT * FROM original_events WHERE order_id = c.original OFFSET 0) AS e;

UPDATE feed_head SET position = (SELECT max(position) FROM events);

INSERT INTO daily_totals (day, type, code, event_count, cash_count, amount)
SELECT (c.micros + 32400000000) / 86400000000, e.type, e.code, count(*), count(*) FILTER (WHERE e.amount <> 0), sum(e.amount)
FROM copies c JOIN original_events e ON e.order_id = c.original
GROUP BY 1, 2, 3
ON CONFLICT (day, type, code) DO UPDATE SET
    event_count = daily_totals.event_count + excluded.event_count,
    cash_count = daily_totals.cash_count + excluded.cash_count,
    amount = daily_totals.amount + excluded.amount;
