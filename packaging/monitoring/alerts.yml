# Prometheus alerts for gwnat gateways. The node_* metrics are node_exporter's own.
groups:
  - name: gwnat
    rules:
      - alert: GwnatMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?gwnat[.]prom"} > 120
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: gwnatd or gwnat-metrics.timer has stopped on {{ $labels.instance }}

      - alert: GwnatDegraded
        expr: gwnat_degraded == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The configuration file of {{ $labels.instance }} is faulty; see gwctl status

      - alert: GwnatNotForwarding
        expr: gwnat_forwarding == 0 and max_over_time(gwnat_forwarding[1d]) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} no longer forwards; see gwctl doctor"

      - alert: GwnatNoFastPath
        expr: gwnat_fastpath_enabled == 1 and gwnat_fastpath_running == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} runs without its module; see gwctl status"

      - alert: GwnatConntrackNearlyFull
        expr: >-
          node_nf_conntrack_entries / node_nf_conntrack_entries_limit > 0.8
          and on (instance) gwnat_forwarding
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Conntrack is nearly full on {{ $labels.instance }}; see gwctl nodes --sort connections

      - alert: GwnatNodeAtLimit
        expr: rate(gwnat_events_total{event="node_limit"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A node behind {{ $labels.instance }} is at its connection limit

      - alert: GwnatRouteDown
        expr: gwnat_route_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Route {{ $labels.route }} of {{ $labels.instance }} is down; see gwctl doctor

      - alert: GwnatLosingEvents
        expr: rate(gwnat_events_total{event=~"conntrack_events_lost|nat_log_lost"}[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The NAT log or the nodes' totals of {{ $labels.instance }} have gaps

      - alert: GwnatFeedFailed
        expr: gwnat_feed_failed > 0
        labels: {severity: warning}
        annotations:
          summary: The file of set {{ $labels.set }} on {{ $labels.instance }} is missing, empty or faulty
