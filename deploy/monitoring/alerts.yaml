# Prometheus alert rules for one Hanbeon. "page" means that buyers are affected now; "ticket" can wait for working hours.
# A gauge that is read from the database is the same on every replica, hence max().
groups:
  - name: hanbeon
    rules:
      - alert: HanbeonPaymentUnknown
        expr: max(hanbeon_payment_oldest_unknown_age_seconds) > 300
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A buyer has waited over 5 minutes for Toss's answer.
          runbook: docs/runbook.md#hanbeonpaymentunknown

      - alert: HanbeonPaymentBacklog
        expr: max(hanbeon_payment_oldest_unsent_age_seconds) > 60
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Confirms wait over a minute to be sent. At five minutes new ones are refused.
          runbook: docs/runbook.md#hanbeonpaymentbacklog

      - alert: HanbeonBreakerOpen
        expr: max(max_over_time(hanbeon_toss_breaker_state[1m])) == 2
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Calls to Toss keep failing, and the circuit breaker is open.
          runbook: docs/runbook.md#hanbeonbreakeropen

      - alert: HanbeonTossKeyRejected
        expr: sum(increase(hanbeon_toss_key_errors_total[10m])) > 0
        labels: {severity: page}
        annotations:
          summary: Toss rejects the shop's keys or contract.
          runbook: docs/runbook.md#hanbeontosskeyrejected

      - alert: HanbeonTossThrottling
        expr: max(avg_over_time((hanbeon_toss_pause_seconds > bool 0)[10m:30s])) > 0.25
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Toss keeps answering 429.
          runbook: docs/runbook.md#hanbeontossthrottling

      - alert: HanbeonChangesNotApplied
        expr: max(min_over_time(hanbeon_payment_marked_changes[5m])) > 0
        for: 10m
        labels: {severity: page}
        annotations:
          summary: Changes found at Toss are not reaching their orders.
          runbook: docs/runbook.md#hanbeonchangesnotapplied

      - alert: HanbeonOrdersOverdue
        expr: max(hanbeon_order_overdue_age_seconds) > 120
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Unfinished orders are not being worked on.
          runbook: docs/runbook.md#hanbeonordersoverdue

      - alert: HanbeonCaseOpen
        expr: max(hanbeon_order_open_cases) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: A case needs a person.
          runbook: docs/runbook.md#hanbeoncaseopen

      - alert: HanbeonReconciliationStale
        expr: max(hanbeon_reconciliation_last_success_age_seconds) > 6 * 3600
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: No reconciliation has finished for six hours.
          runbook: docs/runbook.md#hanbeonreconciliationstale

      - alert: HanbeonWebhooksFailing
        expr: sum(rate(hanbeon_webhook_events_total{outcome="failed"}[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Webhooks cannot be verified or stored.
          runbook: docs/runbook.md#hanbeonwebhooksfailing

      - alert: HanbeonWebhooksRejected
        expr: sum(increase(hanbeon_webhook_events_total{outcome=~"wrong_secret|wrong_source|rate_limited"}[15m])) > 10
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Webhooks are being refused as forged, from a new address, or too many.
          runbook: docs/runbook.md#hanbeonwebhooksrejected

      - alert: HanbeonWebhookInboxStuck
        expr: max(hanbeon_webhook_inbox_oldest_age_seconds) > 600
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: A webhook has waited over 10 minutes for its lookup.
          runbook: docs/runbook.md#hanbeonwebhookinboxstuck

      - alert: HanbeonEventDeliveryLate
        expr: max(hanbeon_delivery_oldest_age_seconds) > 900
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: An event has not reached the merchant's endpoint for 15 minutes.
          runbook: docs/runbook.md#hanbeoneventdeliverylate

      - alert: HanbeonRedisAway
        expr: max(hanbeon_redis_away) == 1
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: A process is running without Redis.
          runbook: docs/runbook.md#hanbeonredisaway

      - alert: HanbeonLockWaits
        expr: sum(rate(hanbeon_lock_wait_seconds_sum[5m])) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: On average, more than one request is waiting for an order's lock.
          runbook: docs/runbook.md#hanbeonlockwaits

      - alert: HanbeonRateLimiting
        expr: >-
          sum(rate(http_server_request_duration_seconds_count{http_response_status_code="429"}[5m]))
          / sum(rate(http_server_request_duration_seconds_count[5m])) > 0.05
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Over 5% of requests are refused by a rate limit.
          runbook: docs/runbook.md#hanbeonratelimiting

      - alert: HanbeonServerErrors
        expr: >-
          sum(rate(http_server_request_duration_seconds_count{http_response_status_code=~"5.."}[5m]))
          / sum(rate(http_server_request_duration_seconds_count[5m])) > 0.02
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 2% of requests end in a server error.
          runbook: docs/runbook.md#hanbeonservererrors

      - alert: HanbeonServiceMissing
        expr: absent(hanbeon_order_open_cases) or absent(hanbeon_payment_backlog) or absent(hanbeon_webhook_inbox_size)
        for: 3m
        labels: {severity: page}
        annotations:
          summary: No replica of a service is running, scraped and able to read its database.
          runbook: docs/runbook.md#hanbeonservicemissing
