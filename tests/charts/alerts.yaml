# For promtool: half an hour of health, and then half an hour in which everything is wrong.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'ray_afs_requests_total{RELEASE,status="OK"}', values: 0+100x60}
      - {series: 'ray_afs_requests_total{RELEASE,status="INVALID_ARGUMENT"}', values: 0+50x60}
      - {series: 'ray_afs_requests_total{RELEASE,status="INTERNAL"}', values: 0x30 0+10x30}
      - {series: 'ray_afs_request_seconds_bucket{RELEASE,method="Swap",le="5"}', values: 0+100x30 3000x30}
      - {series: 'ray_afs_request_seconds_bucket{RELEASE,method="Swap",le="10"}', values: 0+100x60}
      - {series: 'ray_afs_request_seconds_bucket{RELEASE,method="Swap",le="+Inf"}', values: 0+100x60}
      - {series: 'ray_afs_stage_queue{RELEASE,stage="synthesis"}', values: 2x30 40x30}
      - {series: 'ray_serve_deployment_replica_healthy{RELEASE,deployment="gateway"}', values: 1x60}
      - {series: 'ray_serve_deployment_replica_healthy{RELEASE,deployment="inversion"}', values: 1x60}
      - {series: 'ray_serve_deployment_replica_healthy{RELEASE,deployment="style"}', values: 1x30 stale}
      - {series: 'ray_serve_deployment_replica_healthy{RELEASE,deployment="synthesis"}', values: 1x60}
      - {series: 'ray_afs_store_up{RELEASE}', values: 1x30 0x30}
      - {series: 'ray_afs_protection_up{RELEASE}', values: 1x30 0x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 29m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 55m
        exp_samples:
          - {labels: '{alertname="AfsErrors"}', value: 1}
          - {labels: '{alertname="AfsSlow"}', value: 1}
          - {labels: '{alertname="AfsQueueing"}', value: 1}
          - {labels: '{alertname="AfsStageDown"}', value: 1}
          - {labels: '{alertname="AfsStoreDown"}', value: 1}
          - {labels: '{alertname="AfsProtectionDown"}', value: 1}
