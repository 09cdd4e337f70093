{{- $groups := list "gateway" "inversion" "style" "synthesis" }}
{{- $settings := deepCopy .Values.settings }}
{{- $deployments := list }}
{{- range $groups }}
  {{- /* Scaling stays out of the application's arguments, any change to which restarts every replica. */}}
  {{- $own := get $settings . }}
  {{- $scaling := dict
    "min_replicas" $own.min_replicas "max_replicas" $own.max_replicas "target_ongoing_requests" $own.target_requests
    "upscale_delay_s" $own.upscale_delay "downscale_delay_s" $own.downscale_delay "look_back_period_s" 15 }}
  {{- if eq . "gateway" }}
    {{- $_ := set $scaling "policy" (dict "policy_function" "afs.serve.graph:by_admitted_calls") }}
  {{- end }}
  {{- $deployments = append $deployments (dict "name" . "autoscaling_config" $scaling) }}
  {{- $own = omit $own "min_replicas" "max_replicas" "target_requests" "upscale_delay" "downscale_delay" }}
  {{- /* Only a group's own pods offer this resource, which ties its replicas to them. */}}
  {{- $_ := set $settings . (set $own "resources" (dict (printf "afs_%s" .) 1)) }}
{{- end }}
{{- $_ := set $settings "pack" .Values.pack }}
{{- $_ := set $settings "models_from_store" false }}
{{- $_ := set $settings "s3" (dict
  "endpoint" (include "afs.endpoint" .) "bucket" .Values.s3.bucket "region" .Values.s3.region
  "sts_endpoint" (.Values.s3.stsEndpoint | default nil) "instance_credentials" .Values.s3.instanceCredentials) }}
{{- if .Values.secrets.c2paSecret }}
  {{- $_ := merge $settings (dict "c2pa_certificate" "/c2pa/tls.crt" "c2pa_key" "/c2pa/tls.key") }}
{{- end }}
{{- /* KubeRay would apply these by restarting everything at once, or never. In a pod's annotation, they bring a new cluster. */}}
{{- $checksum := list $settings .Values.pods .Values.service .Values.roles .Values.secrets | toJson | sha256sum }}
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: {{ include "afs.name" . }}
  labels: {{- include "afs.labels" . | nindent 4 }}
  # To add this, KubeRay would rewrite the spec in its own form, and Helm 4 would then refuse to upgrade it.
  finalizers: [ray.io/rayservice-finalizer]
spec:
  # KubeRay points this at all the workers of the cluster in use. Only gateways have the port `grpc`.
  serveService:
    metadata:
      name: {{ include "afs.name" . }}
      labels: {{- include "afs.labels" . | nindent 8 }}
    spec:
      type: {{ .Values.service.type }}
      ports:
        - {name: grpc, port: {{ .Values.service.port }}, targetPort: grpc, appProtocol: kubernetes.io/h2c}
  excludeHeadPodFromServeSvc: true
  rayClusterDeletionDelaySeconds: {{ .Values.retireSeconds }}
  serveConfigV2: |
    proxy_location: Disabled
    logging_config: {encoding: JSON, enable_access_log: false}
    applications:
      - name: afs
        import_path: afs.serve.graph:build
        args: {{- toYaml $settings | nindent 10 }}
        deployments: {{- toYaml $deployments | nindent 10 }}
  rayClusterConfig:
    rayVersion: 2.61.0
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    autoscalerOptions:
      {{- include "afs.confined" .Values.autoscaler | nindent 6 }}
      idleTimeoutSeconds: {{ .Values.autoscaler.idleSeconds }}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template: {{- include "afs.rayPod" (dict "root" . "pod" .Values.pods.head "component" "head" "role" "admin" "head" true "checksum" $checksum) | nindent 8 }}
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
      {{- if and (eq . "gateway") (gt $each 1) }}
        {{- fail "pods.gateway.replicasPerPod must be 1, as a pod's readiness is that of one gateway" }}
      {{- end }}
      {{- if gt (int $own.min_replicas) (int $own.max_replicas) }}
        {{- fail (printf "settings.%s.max_replicas is below min_replicas" .) }}
      {{- end }}
      - groupName: {{ . }}
        replicas: {{ divf $own.min_replicas $each | ceil }}
        # Pods follow the replicas that Serve asks for. KubeRay would not pass on a change to this range.
        minReplicas: 1
        maxReplicas: 10000
        rayStartParams:
          resources: {{ dict (printf "afs_%s" .) $each | toJson | quote | squote }}
        template: {{- include "afs.rayPod" (dict "root" $ "pod" $pod "component" . "role" (eq . "gateway" | ternary "gateway" "stages")) | nindent 10 }}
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
