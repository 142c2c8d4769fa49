# promtool test rules alerts-test.yml
# Each alert must fire for the connector "bad" and for no other.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'kafka_connect_task_status{connector="bad", task="0", status="failed"}', values: 1x60}
      - {series: 'kafka_connect_task_status{connector="good", task="0", status="running"}', values: 1x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineFailed
        exp_alerts:
          - exp_labels: {severity: critical, connector: bad, task: "0", status: failed}
            exp_annotations: {summary: "bad has failed."}
  - interval: 1m
    input_series:
      - {series: 'spanline_lag_ms{type="spanner-sink", connector="bad", task="0"}', values: 900000x60}
      - {series: 'spanline_lag_ms{type="spanner-sink", connector="good", task="0"}', values: 900000x50 100x10}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineLagging
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad, type: spanner-sink}
            exp_annotations: {summary: "bad is more than ten minutes behind."}
  - interval: 1m
    input_series:
      - {series: 'spanline_watermark_ms{connector="bad", task="0"}', values: 1000x60}
      - {series: 'spanline_watermark_ms{connector="good", task="0"}', values: 0+60000x60}
      - {series: 'spanline_watermark_ms{connector="starting", task="0"}', values: 0x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineWatermarkOld
        exp_alerts:
          - exp_labels: {severity: critical, connector: bad}
            exp_annotations: {summary: "The low watermark of bad is more than 45 minutes old."}
  - interval: 1m
    input_series:
      - {series: 'kafka_connect_dead_letters_total{connector="bad", task="0"}', values: 0x55 1x5}
      - {series: 'kafka_connect_dead_letters_total{connector="good", task="0"}', values: 0 3x59}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad sent records to its dead-letter topic."}
  - interval: 1m
    input_series:
      - {series: 'spanline_retries_total{type="spanner-sink", connector="bad", task="0"}', values: 0+6x60}
      - {series: 'spanline_rows_written_total{type="spanner-sink", connector="bad", task="0"}', values: 9x60}
      - {series: 'spanline_retries_total{type="spanner-sink", connector="good", task="0"}', values: 0+6x60}
      - {series: 'spanline_rows_written_total{type="spanner-sink", connector="good", task="0"}', values: 0+900x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineRetrying
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad, type: spanner-sink}
            exp_annotations: {summary: "bad keeps retrying and writes nothing."}
  - interval: 1m
    input_series:
      - {series: 'spanline_tables_waiting_for_column{connector="bad", task="0"}', values: 1x60}
      - {series: 'spanline_tables_waiting_for_column{connector="good", task="0"}', values: 0x57 1x3}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineColumnNotAccepted
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad has waited 30 minutes for BigQuery to accept a column."}
  - interval: 1m
    input_series:
      - {series: 'spanline_tables_stalled{connector="bad", task="0"}', values: 1x60}
      - {series: 'spanline_tables_waiting_for_column{connector="bad", task="0"}', values: 0x60}
      - {series: 'spanline_tables_stalled{connector="good", task="0"}', values: 1x60}
      - {series: 'spanline_tables_waiting_for_column{connector="good", task="0"}', values: 1x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineTableStalled
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad cannot write to a table."}
  - interval: 1m
    input_series:
      - {series: 'spanline_waiting_events{connector="bad", task="0"}', values: 2x60}
      - {series: 'spanline_deferred_records{connector="bad", task="0"}', values: 0x60}
      - {series: 'spanline_waiting_events{connector="good", task="0"}', values: 2x45 0x15}
      - {series: 'spanline_deferred_records{connector="good", task="0"}', values: 0x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineEventsWaiting
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "Events of bad have been waiting for other events for 30 minutes."}
  - interval: 1m
    input_series:
      - {series: 'spanline_tied_events_total{connector="bad", task="0"}', values: 0x55 1x5}
      - {series: 'spanline_tied_events_total{connector="good", task="0"}', values: 0x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineTiedEvents
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad met different events at one position."}
  - interval: 1m
    input_series:
      - {series: 'spanline_overruled_events_total{connector="bad", task="0"}', values: 0x55 1x5}
      - {series: 'spanline_overruled_events_total{connector="good", task="0"}', values: 0x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineOverruledEvents
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad skipped events that seem to be the newer."}
  - interval: 1m
    input_series:
      - {series: 'spanline_late_completions_total{connector="bad", task="0"}', values: 0x55 1x5}
      - {series: 'spanline_rows_gone_total{connector="bad", task="0"}', values: 0x60}
      - {series: 'spanline_late_completions_total{connector="good", task="0"}', values: 0x60}
      - {series: 'spanline_rows_gone_total{connector="good", task="0"}', values: 0x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineRowsCompletedLate
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad could not read rows at their commit timestamp."}
  - interval: 1m
    input_series:
      - {series: 'spanline_applied_watermark_ms{connector="bad", task="0"}', values: 1000x60}
      - {series: 'spanline_applied_watermark_ms{connector="good", task="0"}', values: 1000+60000x60}
      - {series: 'spanline_applied_watermark_ms{connector="starting", task="0"}', values: 0x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineAppliedWatermarkOld
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "The copy of bad is complete only up to 45 minutes ago."}
  - interval: 1m
    input_series:
      - {series: 'spanline_pending_dead_letters{connector="bad", task="0"}', values: 0x30 1x30}
      - {series: 'spanline_pending_dead_letters{connector="good", task="0"}', values: 1x50 0x10}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineDeadLettersPending
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad has dead letters that were not resent."}
  - interval: 1m
    input_series:
      - {series: 'kafka_connect_connector_status{connector="bad", status="paused"}', values: 1x60}
      - {series: 'kafka_connect_connector_status{connector="good", status="running"}', values: 1x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlinePaused
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad has been paused or stopped for 15 minutes."}
  - interval: 1m
    input_series:
      - {series: 'kafka_connect_consumer_lag{connector="bad", task="0", topic="t", partition="0"}', values: 200000x60}
      - {series: 'kafka_connect_consumer_lag{connector="good", task="0", topic="t", partition="0"}', values: 200000x50 10x10}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineConsumerLag
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad has had over 100,000 unread records for 15 minutes."}
  - interval: 1m
    input_series:
      - {series: 'kafka_connect_dead_letter_failures_total{connector="bad", task="0"}', values: 0x55 1x5}
      - {series: 'kafka_connect_dead_letter_failures_total{connector="good", task="0"}', values: 0x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineDeadLetterRefused
        exp_alerts:
          - exp_labels: {severity: critical, connector: bad}
            exp_annotations: {summary: "bad could not write a dead letter."}
  - interval: 1m
    input_series:
      - {series: 'spanline_unreadable_total{connector="bad", task="0"}', values: 0x55 1x5}
      - {series: 'spanline_unreadable_total{connector="good", task="0"}', values: 0 3x59}
    alert_rule_test:
      - eval_time: 60m
        alertname: SpanlineUnreadableFiles
        exp_alerts:
          - exp_labels: {severity: warning, connector: bad}
            exp_annotations: {summary: "bad met files or lines that it cannot publish."}
