{{/* A command on a Ray cluster of its own. Takes `root`, the `job`'s values, its `words`, `component` and `role`. */}}
{{- define "afs.rayJob" -}}
{{- $quoted := list }}
{{- range .words }}{{ $quoted = append $quoted (toString . | replace "'" "'\\''" | squote) }}{{ end }}
{{- $node := pick . "root" "component" "role" -}}
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: {{ include "afs.name" .root }}-{{ join " " $quoted | sha256sum | trunc 8 }}
  labels: {{- include "afs.labels" .root | nindent 4 }}
  finalizers: [ray.io/rayjob-finalizer]  # as for the RayService
spec:
  entrypoint: {{ join " " $quoted | toJson }}
  submissionMode: HTTPMode
  shutdownAfterJobFinishes: true
  {{- with .job.retries }}
  backoffLimit: {{ . }}
  {{- end }}
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions: {mode: token}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template: {{- include "afs.rayPod" (merge (dict "pod" .root.Values.pods.head "head" true) $node) | nindent 8 }}
    workerGroupSpecs:
      - groupName: {{ .component }}
        replicas: {{ .job.workers }}
        minReplicas: {{ .job.workers }}
        maxReplicas: {{ .job.workers }}
        rayStartParams: {}
        template: {{- include "afs.rayPod" (merge (dict "pod" .job) $node) | nindent 10 }}
{{- end }}
