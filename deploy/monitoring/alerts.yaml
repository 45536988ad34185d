# Prometheus alert rules for Headway. Where replicas report the same figures, a rule takes the greatest.
groups:
  - name: headway
    rules:
      - alert: HeadwayRunStuck
        expr: max by (job) (headway_attention{kind="stuck", seen="false"}) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} runs are stuck, and nothing can free them."
      - alert: HeadwayRunsNeedAttention
        expr: max by (job, kind) (headway_attention{kind=~"failed|stalled|slow", seen="false"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Nobody has looked at {{ $value }} {{ $labels.kind }} runs."
      - alert: HeadwayApprovalWaiting
        expr: max by (job) (headway_attention{kind="approval", seen="false"}) > 0
        for: 4h
        labels: { severity: info }
        annotations:
          summary: "{{ $value }} runs wait for an approval."
      - alert: HeadwayScheduleSkipsSlots
        expr: max by (job, namespace, name) (headway_schedule_skipped_slots) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The schedule {{ $labels.namespace }}/{{ $labels.name }} has skipped or missed {{ $value }} slots."
      # Eight days suit schedules that run at least weekly. Copy the rule for those that need another limit.
      # It also fires for a schedule that is suspended or has stopped.
      - alert: HeadwayScheduleHasNotSucceeded
        expr: time() - max by (job, namespace, name) (headway_schedule_last_success_timestamp_seconds) > 8 * 86400
        labels: { severity: warning }
        annotations:
          summary: "No run of the schedule {{ $labels.namespace }}/{{ $labels.name }} has succeeded for eight days."
      - alert: HeadwayRunOpenForADay
        expr: max by (job) (headway_oldest_open_run_seconds) > 86400
        labels: { severity: info }
        annotations:
          summary: A run has been under way for more than a day.
      - alert: HeadwayNotificationsNotDelivered
        expr: max by (job, receiver) (headway_notifications_pending) > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "The receiver {{ $labels.receiver }} has not taken {{ $value }} notifications."
      - alert: HeadwayCannotWrite
        expr: max by (job) (headway_waits{kind="write"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The store rejects the writes of {{ $value }} runs."
      # One stall stays in the gauge for up to two minutes, so only repeated ones fire. A leader gives up its Lease after 10 s.
      - alert: HeadwayKeepsStalling
        expr: headway_event_loop_stall_seconds > 2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps answering nothing for {{ $value | humanizeDuration }} at a time."
      - alert: HeadwayNotReporting
        expr: absent(headway_attention)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Headway is down, or cannot read what needs attention.
