{{/* What every pod has. Takes the root as `root`, and values with scheduling as `pod`. */}}
{{- define "afs.pod" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson .root.Values.image.pullSecrets }}
{{- range $key, $value := pick .pod "nodeSelector" "tolerations" "affinity" }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}

{{- define "afs.confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
resources: {{ toJson .resources }}
{{- end }}

{{- define "afs.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{- define "afs.storeEnv" -}}
{{- $secret := include "afs.secret" . -}}
- {name: AFS_PACK, value: {{ quote .Values.pack }}}
- {name: AFS_S3__ENDPOINT, value: {{ .Values.s3.endpoint | default (printf "http://%s-minio:9000" (include "afs.name" .)) | quote }}}
- {name: AFS_S3__BUCKET, value: {{ quote .Values.s3.bucket }}}
- {name: AFS_S3__REGION, value: {{ quote .Values.s3.region }}}
- {name: AWS_ACCESS_KEY_ID, valueFrom: {secretKeyRef: {name: {{ $secret }}, key: s3-access-key}}}
- {name: AWS_SECRET_ACCESS_KEY, valueFrom: {secretKeyRef: {name: {{ $secret }}, key: s3-secret-key}}}
{{- end }}

{{/* A node of Ray. Takes `root`, `pod`, its `component`, and whether it is the `head`. */}}
{{- define "afs.rayPod" -}}
{{- $secret := include "afs.secret" .root -}}
{{- $signs := and (eq .component "synthesis") .root.Values.secrets.c2paSecret -}}
metadata:
  labels:
    {{- include "afs.labels" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
spec:
  {{- include "afs.pod" . | nindent 2 }}
  {{- if not .head }}
  automountServiceAccountToken: false
  {{- end }}
  terminationGracePeriodSeconds: 60
  initContainers:
    # Ray gives up on replicas that keep failing, so a node starts only once it has the pack.
    - name: models
      {{- include "afs.image" .root | nindent 6 }}
      {{- include "afs.confined" .pod | nindent 6 }}
      command: [sh, -c, 'until afs models pull "$AFS_PACK"; do sleep 10; done']
      env:
        {{- include "afs.storeEnv" .root | nindent 8 }}
        - {name: AFS_MODELS_FROM_STORE, value: "true"}
      volumeMounts: [{name: models, mountPath: /models}]
  containers:
    - name: ray
      {{- include "afs.image" .root | nindent 6 }}
      {{- include "afs.confined" .pod | nindent 6 }}
      env:
        {{- include "afs.storeEnv" .root | nindent 8 }}
        - {name: AFS_MODELS_FROM_STORE, value: "true"}
        - {name: RAY_SERVE_GRPC_MAX_MESSAGE_SIZE, value: "536870912"}
        - {name: RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH, value: "536870912"}
        - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
        - {name: RAY_AUTH_SKIP_METRICS, value: "1"}
        - {name: GOMP_SPINCOUNT, value: "500"}
        - {name: MALLOC_MMAP_THRESHOLD_, value: "33554432"}
        - {name: MALLOC_TOP_PAD_, value: "67108864"}
        - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
        {{- if eq .component "gateway" }}
        - {name: AFS_TOKEN, valueFrom: {secretKeyRef: {name: {{ $secret }}, key: token}}}
        - {name: AFS_TENANTS, valueFrom: {secretKeyRef: {name: {{ $secret }}, key: tenants, optional: true}}}
        {{- end }}
      ports:
        - {name: metrics, containerPort: 8080}
        - {name: serve-grpc, containerPort: 9000}
        {{- if .head }}
        - {name: gcs-server, containerPort: 6379}
        - {name: dashboard, containerPort: 8265}
        {{- end }}
      {{- $alive := dict "path" "/api/local_raylet_healthz" "port" 52365 }}
      {{- if .head }}{{ $alive = dict "path" "/api/gcs_healthz" "port" 8265 }}{{ end }}
      startupProbe: {httpGet: {{ toJson $alive }}, periodSeconds: 5, failureThreshold: 120}
      livenessProbe: {httpGet: {{ toJson $alive }}, timeoutSeconds: 10, failureThreshold: 12}
      readinessProbe:
        {{- if eq .component "gateway" }}
        grpc: {port: 9000}
        {{- else }}
        httpGet: {{ toJson $alive }}
        {{- end }}
        periodSeconds: 5
        timeoutSeconds: 5
      volumeMounts:
        - {name: models, mountPath: /models}
        {{- if $signs }}
        - {name: c2pa, mountPath: /c2pa, readOnly: true}
        {{- end }}
  volumes:
    - {name: models, emptyDir: {}}
    {{- if $signs }}
    - {name: c2pa, secret: {secretName: {{ quote $signs }}}}
    {{- end }}
{{- end }}
