# promtool test rules deploy/monitoring/alerts_test.yaml
# Each case is 30 healthy minutes, some with a blip, and then a fault. The alert may fire only for the fault.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'hanbeon_payment_oldest_unknown_age_seconds', values: 20x29 400x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonPaymentUnknown", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonPaymentUnknown", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_payment_oldest_unsent_age_seconds', values: 5x29 120x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonPaymentBacklog", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonPaymentBacklog", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_toss_breaker_state', values: 0x9 2 0x18 2x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonBreakerOpen", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonBreakerOpen", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_toss_key_errors_total', values: 3x19 0x9 0+1x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonTossKeyRejected", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonTossKeyRejected", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_toss_pause_seconds', values: 0x9 1 0x18 1x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonTossThrottling", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonTossThrottling", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_payment_marked_changes', values: 0x9 3 0x18 3x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonChangesNotApplied", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonChangesNotApplied", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_order_overdue_age_seconds', values: 1x29 300x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonOrdersOverdue", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonOrdersOverdue", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_order_open_cases', values: 0x9 1 0x18 1x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonCaseOpen", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonCaseOpen", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_reconciliation_last_success_age_seconds', values: 3600x29 30000x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonReconciliationStale", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonReconciliationStale", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_webhook_events_total{outcome="failed"}', values: 0x9 1x19 1+5x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonWebhooksFailing", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonWebhooksFailing", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_webhook_events_total{outcome="wrong_source"}', values: 0x29 0+5x90}
      - {series: 'hanbeon_webhook_events_total{outcome="foreign"}', values: 0+100x120}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonWebhooksRejected", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonWebhooksRejected", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_webhook_inbox_oldest_age_seconds', values: 2x29 900x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonWebhookInboxStuck", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonWebhookInboxStuck", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_delivery_oldest_age_seconds', values: 30x29 1200x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonEventDeliveryLate", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonEventDeliveryLate", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_redis_away', values: 0x9 1 0x18 1x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonRedisAway", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonRedisAway", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_lock_wait_seconds_sum', values: 0+1x29 30+300x90}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonLockWaits", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonLockWaits", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'http_server_request_duration_seconds_count{http_response_status_code="429"}', values: 0+1x29 30+50x90}
      - {series: 'http_server_request_duration_seconds_count{http_response_status_code="200"}', values: 0+100x120}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonRateLimiting", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonRateLimiting", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'http_server_request_duration_seconds_count{http_response_status_code="503"}', values: 0+1x29 30+50x90}
      - {series: 'http_server_request_duration_seconds_count{http_response_status_code="200"}', values: 0+100x120}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonServerErrors", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonServerErrors", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'hanbeon_order_open_cases', values: 0x120}
      - {series: 'hanbeon_payment_backlog', values: 0x29 stale}
      - {series: 'hanbeon_webhook_inbox_size', values: 0x120}
    promql_expr_test:
      - {eval_time: 29m, expr: 'count_over_time(ALERTS{alertname="HanbeonServiceMissing", alertstate="firing"}[30m])', exp_samples: []}
      - {eval_time: 60m, expr: 'count(ALERTS{alertname="HanbeonServiceMissing", alertstate="firing"})', exp_samples: [{labels: "{}", value: 1}]}
