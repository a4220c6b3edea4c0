# Alert rules for robots whose monitor has metrics_address set. List this file under
# rule_files, and scrape the robots in a job named ood_monitor.
groups:
  - name: ood_monitor
    rules:
      - alert: OodMonitorStopped
        expr: ood_monitor_state{state="severe"} == 1 and ignoring (state) ood_monitor_shadow == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} was stopped by a severe score. Check the robot, then reset the monitor."
      - alert: OodMonitorAlarm
        expr: ood_monitor_state{state="alarm"} == 1 and ignoring (state) ood_monitor_shadow == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has changed, and drives cautiously until the monitor is reset."
      - alert: OodMonitorShadowAlarm
        expr: increase(ood_monitor_alarms_total[15m]) > 0 and ood_monitor_shadow == 1
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} would have alarmed. Its black box has the readings."
      - alert: OodMonitorCautious
        expr: avg_over_time(ood_monitor_state{state="caution"}[30m]) > 0.1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is often under a caution. Check the robot, or teach the model its journal."
      - alert: OodMonitorInputFault
        expr: avg_over_time(ood_monitor_fault[2m]) > 0.25
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot trust its input: {{ $labels.fault }}."
      - alert: OodMonitorAwaitingDriving
        expr: ood_monitor_state{state="recovering"} == 1 and ignoring (state) ood_monitor_shadow == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} was reset, and must be driven before its policy returns."
      - alert: OodMonitorDrift
        expr: ood_monitor_drifting == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is drifting from its model. Service the robot, or refit."
      - alert: OodMonitorUnsaved
        expr: ood_monitor_unsaved == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write its state, so a restart would lose an alarm or a model."
      - alert: OodMonitorHung
        expr: changes(ood_monitor_updated_timestamp_seconds[3m]) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "The monitor on {{ $labels.instance }} answers, but has stopped scoring."
      - alert: OodMonitorDown
        expr: up{job="ood_monitor"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The monitor on {{ $labels.instance }} does not answer."
