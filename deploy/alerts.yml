# Alert rules for Prometheus. They expect the scrape job to be called clearday; see docs/monitoring.md.
groups:
  - name: clearday
    rules:
      - alert: CleardayDown
        expr: up{job="clearday"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The server does not answer."
      - alert: CleardayComponentDown
        expr: clearday_component_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.component }} does not work; see the log."
      - alert: CleardayDiskNearlyFull
        expr: clearday_disk_free_bytes / clearday_disk_size_bytes < 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Under a tenth of the book's disk is free."
      - alert: CleardayRequestsFailing
        expr: sum by (instance) (rate(clearday_http_requests_total{status=~"5..|429"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Requests keep failing, or being turned away."
      - alert: CleardayDeadLetters
        expr: clearday_dead_letters > 0
        labels: {severity: warning}
        annotations:
          summary: "Messages from Kafka were not taken, and no day can close; see clearday dead-letters list."
      - alert: CleardayQueueStalled
        expr: clearday_queue_age_seconds > 900
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A job has waited for a worker for over 15 minutes."
      - alert: CleardayConsumerBehind
        expr: clearday_consumer_lag > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumer }} has {{ $value }} things to take."
      - alert: CleardayJobDead
        expr: clearday_jobs{state="dead"} > 0
        for: 0m
        labels: {severity: critical}
        annotations:
          summary: "A {{ $labels.kind }} job is dead; see clearday jobs list --state dead."
      - alert: CleardayFileLate
        expr: clearday_source_lateness_seconds > 1800
        for: 0m
        labels: {severity: warning}
        annotations:
          summary: "A file of {{ $labels.source }} is over 30 minutes late."
      - alert: CleardayBreakSurge
        expr: clearday_alerts{type="breaks.surge"} > 0
        for: 0m
        labels: {severity: warning}
        annotations:
          summary: "A day has far more breaks than usual."
      - alert: CleardayVerifyFailed
        expr: clearday_verify_findings > 0
        for: 0m
        labels: {severity: critical}
        annotations:
          summary: "The last verify made {{ $value }} findings."
      - alert: CleardayApprovalWaiting
        expr: clearday_approvals_waiting > 0
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "Corrections have awaited approval for four hours."
      - alert: CleardayStatementsLate
        expr: clearday_statement_lag_seconds > 7200
        for: 0m
        labels: {severity: warning}
        annotations:
          summary: "A day ended over two hours ago, and its statements are not issued."
      - alert: CleardaySwapSlow
        expr: clearday_swap_running_seconds > 0.3 * clearday_swap_window_seconds
        for: 0m
        labels: {severity: critical}
        annotations:
          summary: "The night's swap is past 30% of its window."
