-- name: InsertRecord :execrows
INSERT INTO records (order_id, version, marked_version, pending_since, pending_sent, sealed_under, body)
VALUES (@order_id, 1, @marked_version, @pending_since, @pending_sent, @sealed_under, @body)
ON CONFLICT (order_id) DO NOTHING;

-- name: UpdateRecord :execrows
UPDATE records
SET version = version + 1, marked_version = COALESCE(sqlc.narg(marked_version), marked_version),
    pending_since = @pending_since, pending_sent = @pending_sent, sealed_under = @sealed_under, body = @body
WHERE order_id = @order_id AND version = @version;

-- name: ResealRecord :execrows
UPDATE records SET sealed_under = @sealed_under, body = @body WHERE order_id = @order_id AND version = @version;

-- name: GetRecord :one
SELECT order_id, version, body FROM records WHERE order_id = @order_id;

-- name: ListRecords :many
SELECT order_id, version, body FROM records
WHERE order_id > @after ORDER BY order_id LIMIT @page_size;

-- name: ListRecordsThrough :many
SELECT order_id, version, body FROM records
WHERE order_id > @after AND order_id <= @through ORDER BY order_id LIMIT @page_size;

-- name: ListMarked :many
SELECT order_id, version, body FROM records
WHERE marked_version IS NOT NULL AND order_id > @after ORDER BY order_id LIMIT @page_size;

-- name: ListSealedUnderOthers :many
SELECT order_id, version, body FROM records
WHERE order_id > @after AND sealed_under <> '' AND sealed_under <> @key_id ORDER BY order_id LIMIT @page_size;

-- name: ClearMark :exec
UPDATE records SET marked_version = NULL WHERE order_id = @order_id AND marked_version <= @version;

-- name: CountMarked :one
SELECT count(*) FROM records WHERE marked_version IS NOT NULL;

-- name: ListPendingBefore :many
SELECT order_id FROM records WHERE pending_since < @before ORDER BY pending_since DESC LIMIT @page_size;

-- The ORDER BY makes this a plain index scan, which clears the dead entry that every checkout leaves.
-- name: MeasureBacklog :one
SELECT count(*) AS pending,
       CAST(COALESCE(min(pending_since), 0) AS BIGINT) AS oldest,
       CAST(COALESCE(min(pending_since) FILTER (WHERE pending_sent), 0) AS BIGINT) AS oldest_sent,
       CAST(COALESCE(min(pending_since) FILTER (WHERE NOT pending_sent AND pending_since > CAST(@abandoned_before AS BIGINT)), 0) AS BIGINT) AS oldest_unsent,
       CAST((SELECT arrive_time FROM last_webhook) AS BIGINT) AS last_webhook
FROM (SELECT pending_since, pending_sent FROM records WHERE pending_since IS NOT NULL ORDER BY pending_since LIMIT 1000000) AS waiting;

-- name: InsertRunningCancel :exec
INSERT INTO running_cancels (transaction_key, order_id) VALUES (@transaction_key, @order_id) ON CONFLICT DO NOTHING;

-- name: GetRunningCancel :one
SELECT order_id FROM running_cancels WHERE transaction_key = @transaction_key;

-- name: InsertWebhookNote :exec
INSERT INTO webhook_notes (order_id, event_type, status, verdict, first_time)
VALUES (@order_id, @event_type, @status, @verdict, @first_time) ON CONFLICT DO NOTHING;

-- name: ListWebhookNotes :many
SELECT * FROM webhook_notes WHERE order_id = @order_id ORDER BY first_time, event_type, status, verdict;

-- name: SetLastWebhook :exec
UPDATE last_webhook SET arrive_time = @arrive_time WHERE arrive_time < @arrive_time;

-- name: InsertRun :execrows
INSERT INTO runs (run_id, date, slot, version, due_time, progress, create_time)
VALUES (@run_id, @date, @slot, 1, @due_time, @progress, @create_time) ON CONFLICT DO NOTHING;

-- name: GetRun :one
SELECT * FROM runs WHERE run_id = @run_id;

-- name: ListUnfinishedRuns :many
SELECT * FROM runs WHERE due_time IS NOT NULL ORDER BY due_time, run_id;

-- name: ListRuns :many
SELECT * FROM runs WHERE run_id < @before ORDER BY run_id DESC LIMIT @page_size;

-- name: LastScheduledDate :one
SELECT CAST(COALESCE(max(date), '') AS TEXT) FROM runs WHERE slot IS NOT NULL;

-- name: LastRunSuccess :one
SELECT CAST(COALESCE(max(finish_time), min(create_time), 0) AS BIGINT) FROM runs;

-- name: UpdateRun :execrows
UPDATE runs SET version = version + 1, due_time = @due_time, progress = @progress, finish_time = @finish_time
WHERE run_id = @run_id AND version = @version;

-- name: DeleteRunFindingsBefore :exec
DELETE FROM run_findings WHERE run_id < @before;

-- name: DeleteRunsBefore :exec
DELETE FROM runs WHERE run_id < @before;

-- name: InsertFinding :exec
INSERT INTO findings (finding_id, kind, order_id, payment_key, transaction_key, amount, detail, is_open)
VALUES (@finding_id, @kind, @order_id, @payment_key, @transaction_key, @amount, @detail, @is_open) ON CONFLICT DO NOTHING;

-- name: LinkFinding :execrows
INSERT INTO run_findings (run_id, finding_id) VALUES (@run_id, @finding_id) ON CONFLICT DO NOTHING;

-- name: GetFinding :one
SELECT * FROM findings WHERE finding_id = @finding_id;

-- name: ListRunFindings :many
SELECT findings.* FROM run_findings JOIN findings ON findings.finding_id = run_findings.finding_id
WHERE run_findings.run_id = @run_id
ORDER BY findings.kind = 'foreign', findings.kind = 'corrected', findings.order_id, findings.finding_id LIMIT @page_size;

-- name: ListOpenFindings :many
SELECT * FROM findings WHERE is_open AND finding_id > @after ORDER BY finding_id LIMIT @page_size;

-- name: CloseFinding :exec
UPDATE findings SET is_open = FALSE WHERE finding_id = @finding_id;

-- name: PutSettlement :exec
INSERT INTO settlements (payment_key, transaction_key, cancel, amount, fee, fee_vat, payout_amount, payout_date)
VALUES (@payment_key, @transaction_key, @cancel, @amount, @fee, @fee_vat, @payout_amount, @payout_date)
ON CONFLICT (payment_key, transaction_key) DO UPDATE
SET cancel = excluded.cancel, amount = excluded.amount, fee = excluded.fee, fee_vat = excluded.fee_vat,
    payout_amount = excluded.payout_amount, payout_date = excluded.payout_date;
