# docs/guides/on-call.md says what to do when each of these fires.
groups:
  - name: spanline
    rules:
      - alert: SpanlineFailed
        expr: >-
          kafka_connect_task_status{status="failed"} == 1
          or kafka_connect_connector_status{status="failed"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} has failed."
      - alert: SpanlineLagging
        expr: >-
          max by (type, connector) (spanline_lag_ms) > 10 * 60 * 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} is more than ten minutes behind."
      - alert: SpanlineWatermarkOld
        expr: >-
          time() - max by (connector) (spanline_watermark_ms > 0) / 1000 > 45 * 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The low watermark of {{ $labels.connector }} is more than 45 minutes old."
      - alert: SpanlineDeadLetters
        expr: >-
          sum by (connector) (increase(kafka_connect_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} sent records to its dead-letter topic."
      - alert: SpanlineRetrying
        expr: >-
          sum by (type, connector) (increase(spanline_retries_total[5m])) > 0
          unless on (connector) sum by (connector) (increase(spanline_rows_written_total[5m]) or increase(spanline_changes_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} keeps retrying and writes nothing."
      - alert: SpanlineColumnNotAccepted
        expr: >-
          max by (connector) (spanline_tables_waiting_for_column) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has waited 30 minutes for BigQuery to accept a column."
      - alert: SpanlineTableStalled
        expr: >-
          max by (connector) (spanline_tables_stalled - spanline_tables_waiting_for_column) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} cannot write to a table."
      - alert: SpanlineEventsWaiting
        expr: >-
          sum by (connector) (spanline_waiting_events + spanline_deferred_records) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Events of {{ $labels.connector }} have been waiting for other events for 30 minutes."
      - alert: SpanlineTiedEvents
        expr: >-
          sum by (connector) (increase(spanline_tied_events_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} met different events at one position."
      - alert: SpanlineOverruledEvents
        expr: >-
          sum by (connector) (increase(spanline_overruled_events_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} skipped events that seem to be the newer."
      - alert: SpanlineRowsCompletedLate
        expr: >-
          sum by (connector) (increase(spanline_late_completions_total[15m]) + increase(spanline_rows_gone_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} could not read rows at their commit timestamp."
      - alert: SpanlineAppliedWatermarkOld
        expr: >-
          time() - max by (connector) (spanline_applied_watermark_ms > 0) / 1000 > 45 * 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The copy of {{ $labels.connector }} is complete only up to 45 minutes ago."
      - alert: SpanlineDeadLettersPending
        expr: >-
          max by (connector) (spanline_pending_dead_letters) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has dead letters that were not resent."
      - alert: SpanlinePaused
        expr: >-
          max by (connector) (kafka_connect_connector_status{status=~"paused|stopped"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has been paused or stopped for 15 minutes."
      - alert: SpanlineConsumerLag
        expr: >-
          sum by (connector) (kafka_connect_consumer_lag) > 100000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has had over 100,000 unread records for 15 minutes."
      - alert: SpanlineDeadLetterRefused
        expr: >-
          sum by (connector) (increase(kafka_connect_dead_letter_failures_total[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} could not write a dead letter."
      - alert: SpanlineUnreadableFiles
        expr: >-
          sum by (connector) (increase(spanline_unreadable_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} met files or lines that it cannot publish."
