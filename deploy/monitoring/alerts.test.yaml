# Run with `promtool test rules alerts.test.yaml`.
rule_files: [alerts.yaml]
tests:
  - name: HeadwayRunStuck
    interval: 1m
    input_series:
      - series: 'headway_attention{kind="stuck", seen="false", instance="a"}'
        values: 0x4 2x9
      - series: 'headway_attention{kind="stuck", seen="false", instance="b"}'
        values: 0x4 2x9
      - series: 'headway_attention{kind="stuck", seen="true", instance="a"}'
        values: 5x14
    alert_rule_test:
      - { alertname: HeadwayRunStuck, eval_time: 4m, exp_alerts: [] }
      - alertname: HeadwayRunStuck
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 2 runs are stuck, and nothing can free them.
  - name: HeadwayRunsNeedAttention
    interval: 1m
    input_series:
      - series: 'headway_attention{kind="failed", seen="false"}'
        values: 3x20
      - series: 'headway_attention{kind="slow", seen="false"}'
        values: 1x9 0x10
    alert_rule_test:
      - { alertname: HeadwayRunsNeedAttention, eval_time: 14m, exp_alerts: [] }
      - alertname: HeadwayRunsNeedAttention
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, kind: failed }
            exp_annotations:
              summary: Nobody has looked at 3 failed runs.
  - name: HeadwayApprovalWaiting
    interval: 1m
    input_series:
      - series: 'headway_attention{kind="approval", seen="false"}'
        values: 2x250
    alert_rule_test:
      - { alertname: HeadwayApprovalWaiting, eval_time: 3h, exp_alerts: [] }
      - alertname: HeadwayApprovalWaiting
        eval_time: 4h5m
        exp_alerts:
          - exp_labels: { severity: info }
            exp_annotations:
              summary: 2 runs wait for an approval.
  - name: HeadwayScheduleSkipsSlots
    interval: 1m
    input_series:
      - series: 'headway_schedule_skipped_slots{namespace="prod", name="etl"}'
        values: 0x9 7x9
      - series: 'headway_schedule_skipped_slots{namespace="prod", name="fine"}'
        values: 0x19
    alert_rule_test:
      - { alertname: HeadwayScheduleSkipsSlots, eval_time: 9m, exp_alerts: [] }
      - alertname: HeadwayScheduleSkipsSlots
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, namespace: prod, name: etl }
            exp_annotations:
              summary: The schedule prod/etl has skipped or missed 7 slots.
  - name: HeadwayScheduleHasNotSucceeded
    interval: 1m
    input_series:
      - series: 'headway_schedule_last_success_timestamp_seconds{namespace="prod", name="etl"}'
        values: -690900x19
    alert_rule_test:
      - { alertname: HeadwayScheduleHasNotSucceeded, eval_time: 4m, exp_alerts: [] }
      - alertname: HeadwayScheduleHasNotSucceeded
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, namespace: prod, name: etl }
            exp_annotations:
              summary: No run of the schedule prod/etl has succeeded for eight days.
  - name: HeadwayRunOpenForADay
    interval: 1m
    input_series:
      - series: "headway_oldest_open_run_seconds"
        values: 86100+60x9
    alert_rule_test:
      - { alertname: HeadwayRunOpenForADay, eval_time: 4m, exp_alerts: [] }
      - alertname: HeadwayRunOpenForADay
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: info }
            exp_annotations:
              summary: A run has been under way for more than a day.
  - name: HeadwayNotificationsNotDelivered
    interval: 1m
    input_series:
      - series: 'headway_notifications_pending{receiver="on-call"}'
        values: 4x19
    alert_rule_test:
      - { alertname: HeadwayNotificationsNotDelivered, eval_time: 14m, exp_alerts: [] }
      - alertname: HeadwayNotificationsNotDelivered
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, receiver: on-call }
            exp_annotations:
              summary: The receiver on-call has not taken 4 notifications.
  - name: HeadwayCannotWrite
    interval: 1m
    input_series:
      - series: 'headway_waits{kind="write"}'
        values: 2x9
      - series: 'headway_waits{kind="lock"}'
        values: 9x9
    alert_rule_test:
      - { alertname: HeadwayCannotWrite, eval_time: 4m, exp_alerts: [] }
      - alertname: HeadwayCannotWrite
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: The store rejects the writes of 2 runs.
  - name: HeadwayKeepsStalling
    interval: 1m
    input_series:
      - series: 'headway_event_loop_stall_seconds{instance="often"}'
        values: 3x12
      - series: 'headway_event_loop_stall_seconds{instance="once"}'
        values: 0x9 30x2
    alert_rule_test:
      - alertname: HeadwayKeepsStalling
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, instance: often }
            exp_annotations:
              summary: often keeps answering nothing for 3s at a time.
  - name: HeadwayNotReporting
    interval: 1m
    input_series:
      - series: 'headway_attention{kind="stuck", seen="false"}'
        values: 0x4 stale
    alert_rule_test:
      - { alertname: HeadwayNotReporting, eval_time: 8m, exp_alerts: [] }
      - alertname: HeadwayNotReporting
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Headway is down, or cannot read what needs attention.
