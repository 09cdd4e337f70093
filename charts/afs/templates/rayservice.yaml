{{- $groups := list "gateway" "inversion" "style" "synthesis" }}
{{- $settings := deepCopy .Values.settings }}
{{- range $groups }}
  {{- /* Only a group's own pods offer this resource, which ties its replicas to them. */}}
  {{- $_ := set (get $settings .) "resources" (dict (printf "afs_%s" .) 1) }}
{{- end }}
{{- if .Values.secrets.c2paSecret }}
  {{- $_ := merge $settings (dict "c2pa_certificate" "/c2pa/tls.crt" "c2pa_key" "/c2pa/tls.key") }}
{{- end }}
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: {{ include "afs.name" . }}
  labels: {{- include "afs.labels" . | nindent 4 }}
spec:
  serveConfigV2: |
    proxy_location: EveryNode
    http_options: {host: 0.0.0.0, port: 8000}
    grpc_options:
      port: 9000
      grpc_servicer_functions:
        - afs.v1.face_swap_pb2_grpc.add_FaceSwapServiceServicer_to_server
        - grpc_health.v1.health_pb2_grpc.add_HealthServicer_to_server
    logging_config: {encoding: JSON, enable_access_log: false}
    applications:
      - name: afs
        import_path: afs.serve.graph:build
        args: {{- toYaml $settings | nindent 10 }}
  rayClusterConfig:
    rayVersion: 2.61.0
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    autoscalerOptions:
      {{- include "afs.confined" (dict "resources" (dict "limits" (dict "cpu" "500m" "memory" "1Gi"))) | nindent 6 }}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template: {{- include "afs.rayPod" (dict "root" . "pod" .Values.pods.head "component" "head" "head" true) | nindent 8 }}
    workerGroupSpecs:
      {{- range $groups }}
      {{- $own := get $.Values.settings . }}
      {{- $pod := get $.Values.pods . }}
      {{- $each := $pod.replicasPerPod | default 1 | int }}
      {{- $gpus := get $pod.resources.limits "nvidia.com/gpu" | default 0 }}
      {{- $cpu := toString $pod.resources.limits.cpu }}
      {{- $cpus := hasSuffix "m" $cpu | ternary (divf (trimSuffix "m" $cpu) 1000 | ceil) (ceil $cpu) }}
      {{- if or (gt (mulf ($own.cpus | default 0) $each) $cpus) (gt (mulf ($own.gpus | default 0) $each) (float64 $gpus)) }}
        {{- fail (printf "pods.%s.resources.limits cannot hold its replicas' cpus and gpus" .) }}
      {{- end }}
      {{- if gt (int $own.min_replicas) (int $own.max_replicas) }}
        {{- fail (printf "settings.%s.max_replicas is below min_replicas" .) }}
      {{- end }}
      - groupName: {{ . }}
        replicas: {{ divf $own.min_replicas $each | ceil }}
        minReplicas: {{ divf $own.min_replicas $each | ceil }}
        maxReplicas: {{ divf $own.max_replicas $each | ceil }}
        rayStartParams:
          resources: {{ dict (printf "afs_%s" .) $each | toJson | quote | squote }}
        template: {{- include "afs.rayPod" (dict "root" $ "pod" $pod "component" .) | nindent 10 }}
      {{- end }}
{{- range $groups }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "afs.name" $ }}-{{ . }}
  labels: {{- include "afs.labels" $ | nindent 4 }}
spec:
  # KubeRay's pods have no scale resource, so the budget must be a count. At 0, a lone pod can be drained.
  minAvailable: {{ sub (divf (get $.Values.settings .).min_replicas ((get $.Values.pods .).replicasPerPod | default 1) | ceil) 1 }}
  selector:
    matchLabels:
      {{- include "afs.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ . }}
{{- end }}
