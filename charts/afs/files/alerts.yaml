# The chart puts this release's label matchers in place of the word in capitals.
groups:
  - name: afs
    rules:
      - alert: AfsErrors
        expr: >-
          sum(rate(ray_afs_requests_total{RELEASE,status=~"INTERNAL|UNAVAILABLE|RESOURCE_EXHAUSTED"}[5m]))
          / sum(rate(ray_afs_requests_total{RELEASE}[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations: {summary: More than 2% of calls fail through no fault of the caller.}
      - alert: AfsSlow
        expr: >-
          histogram_quantile(0.95, sum by (le) (rate(ray_afs_request_seconds_bucket{RELEASE,method="Swap"}[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: One swap in twenty takes more than five seconds.}
      - alert: AfsQueueing
        expr: >-
          sum by (stage) (ray_afs_stage_queue{RELEASE}) / on (stage)
          label_replace(sum by (deployment) (ray_serve_deployment_replica_healthy{RELEASE}), "stage", "$1", "deployment", "(.*)") > 10
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "More than ten jobs wait for each {{ $labels.stage }} replica."}
      - alert: AfsStageDown
        expr: >-
          (count(count by (deployment) (ray_serve_deployment_replica_healthy{RELEASE} > 0)) or vector(0)) < 4
        for: 3m
        labels: {severity: critical}
        annotations: {summary: The gateway or a stage has no healthy replica.}
      - alert: AfsStoreDown
        expr: max(ray_afs_store_up{RELEASE}) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No gateway can reach the store.}
      - alert: AfsProtectionDown
        expr: min(ray_afs_protection_up{RELEASE}) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Calls are refused, as a protected person's record cannot be read."}
