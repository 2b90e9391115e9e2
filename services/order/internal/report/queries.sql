-- name: Tally :exec
-- The constants are nine hours and one day.
INSERT INTO daily_totals (day, type, code, event_count, cash_count, amount)
SELECT (created_at + 32400000000) / 86400000000, type, code, count(*), count(*) FILTER (WHERE amount <> 0), sum(amount)
FROM events
WHERE position > CAST(sqlc.arg(after) AS BIGINT) AND position <= CAST(sqlc.arg(through) AS BIGINT)
GROUP BY 1, 2, 3
ON CONFLICT (day, type, code) DO UPDATE SET
    event_count = daily_totals.event_count + excluded.event_count,
    cash_count = daily_totals.cash_count + excluded.cash_count,
    amount = daily_totals.amount + excluded.amount;

-- name: ListTotals :many
SELECT * FROM daily_totals WHERE day >= sqlc.arg(first) AND day <= sqlc.arg(last);

-- name: CountOpenCases :one
SELECT count(*) FROM cases WHERE resolved_at IS NULL;

-- name: ListCashEvents :many
-- Stops at the event that takes the page past max_bytes.
SELECT id, type, created_at, refund_id, amount, tax_free_amount, body
FROM (
    SELECT *, sum(octet_length(body)) OVER (ORDER BY created_at, id) - octet_length(body) AS bytes_before
    FROM (
        SELECT id, type, created_at, refund_id, amount, tax_free_amount, body FROM events
        WHERE amount <> 0
            AND (created_at, id) > (CAST(sqlc.arg(after_time) AS BIGINT), CAST(sqlc.arg(after_id) AS TEXT))
            AND created_at < CAST(sqlc.arg(before_time) AS BIGINT)
        ORDER BY created_at, id LIMIT CAST(sqlc.arg(size) AS BIGINT)
    ) AS candidates
) AS page
WHERE bytes_before < CAST(sqlc.arg(max_bytes) AS BIGINT)
ORDER BY created_at, id;
