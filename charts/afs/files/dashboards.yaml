# The chart puts this release's label matchers in place of the word in capitals.
serving:
  - title: Calls
    unit: reqps
    legend: "{{method}} {{status}}"
    expr: sum by (method, status) (rate(ray_afs_requests_total{RELEASE}[2m]))
  - title: Faces a second
    unit: short
    legend: faces
    expr: sum(rate(ray_afs_faces_total{RELEASE}[2m]))
  - title: Video frames a second
    unit: short
    legend: frames
    expr: sum(rate(ray_afs_video_frames_total{RELEASE}[2m])) or vector(0)
  - title: Videos in flight
    unit: short
    legend: videos
    expr: sum(ray_afs_videos{RELEASE})
  - title: Time of a call, 95th percentile
    unit: s
    legend: "{{method}}"
    expr: histogram_quantile(0.95, sum by (le, method) (rate(ray_afs_request_seconds_bucket{RELEASE}[2m])))
  - title: Time of a batch, 95th percentile
    unit: s
    legend: "{{deployment}}"
    expr: histogram_quantile(0.95, sum by (le, deployment) (rate(ray_afs_stage_seconds_bucket{RELEASE}[2m])))
  - title: Jobs waiting or running
    unit: short
    legend: "{{stage}}"
    expr: sum by (stage) (ray_afs_stage_queue{RELEASE})
  - title: Mean batch size
    unit: short
    legend: "{{deployment}}"
    expr: >-
      sum by (deployment) (rate(ray_afs_stage_jobs_total{RELEASE}[2m]))
      / sum by (deployment) (rate(ray_afs_batch_size_count{RELEASE}[2m]))
  - title: Healthy replicas
    unit: short
    legend: "{{deployment}}"
    expr: sum by (deployment) (ray_serve_deployment_replica_healthy{RELEASE})
  - title: Refusals and failures
    unit: reqps
    legend: "{{reason}}"
    expr: sum by (reason) (rate(ray_afs_refusals_total{RELEASE}[2m]))
  - title: Time of the store, 95th percentile
    unit: s
    legend: store
    expr: histogram_quantile(0.95, sum by (le) (rate(ray_afs_store_seconds_bucket{RELEASE}[2m])))
  - title: Store reachable
    unit: bool
    legend: store
    expr: min(ray_afs_store_up{RELEASE})

training:
  - title: Pairs a second
    unit: short
    legend: pairs
    expr: sum(rate(ray_afs_train_pairs_total{RELEASE}[2m]))
  - title: Progress
    unit: percentunit
    legend: done
    expr: max(ray_afs_train_progress{RELEASE})
  - title: Weighted losses
    unit: short
    legend: "{{loss}}"
    expr: avg by (loss) (avg_over_time(ray_afs_train_loss{RELEASE}[2m]))
  - title: Time of a step
    unit: s
    legend: step
    expr: max(avg_over_time(ray_afs_train_step_seconds{RELEASE}[2m]))

batch:
  - title: Files a second
    unit: short
    legend: "{{status}}"
    expr: sum by (status) (rate(afs_batch_files_total{RELEASE,status!="already_done"}[2m]))
  - title: Files still to do
    unit: short
    legend: waiting
    expr: sum(afs_batch_files_waiting{RELEASE})
