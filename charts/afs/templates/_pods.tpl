{{/* What every pod has. Takes the root as `root`, and values with scheduling as `pod`. */}}
{{- define "afs.pod" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: {type: RuntimeDefault}
enableServiceLinks: false  # they would set AFS_PORT and the like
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

{{/* The user's own variables, for all pods and for this one. Takes `root` and `pod`. */}}
{{- define "afs.userEnv" -}}
{{- range concat .root.Values.env (.pod.env | default list) }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{/* A node of Ray. Takes `root`, `pod`, its `component`, its `role`, and whether it is the `head`. */}}
{{- define "afs.rayPod" -}}
{{- $secret := include "afs.secret" .root -}}
{{- $batch := eq .component "batch" -}}
{{- $serves := has .role (list "gateway" "stages") -}}
{{- $signs := and (or $batch (eq .component "synthesis")) .root.Values.secrets.c2paSecret -}}
{{- $gateway := eq .component "gateway" -}}
metadata:
  labels:
    {{- include "afs.labels" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
  {{- with .checksum }}
  annotations: {checksum/values: {{ quote . }}}
  {{- end }}
spec:
  {{- include "afs.pod" . | nindent 2 }}
  serviceAccountName: {{ include "afs.name" .root }}-{{ .role }}
  {{- if not .head }}
  automountServiceAccountToken: false
  {{- end }}
  terminationGracePeriodSeconds: {{ $serves | ternary 300 30 }}
  initContainers:
    # Ray gives up on replicas that keep failing, so a node starts only once it has the pack.
    - name: models
      {{- include "afs.image" .root | nindent 6 }}
      {{- include "afs.confined" .pod | nindent 6 }}
      command: [sh, -c, 'trap exit TERM; until afs models pull "$AFS_PACK"; do sleep 10; done']
      env:
        {{- include "afs.storeEnv" . | nindent 8 }}
        - {name: AFS_MODELS_FROM_STORE, value: "true"}
        {{- include "afs.userEnv" . | indent 8 }}
      volumeMounts: [{name: models, mountPath: /models}]
  containers:
    - name: ray
      {{- include "afs.image" .root | nindent 6 }}
      {{- include "afs.confined" .pod | nindent 6 }}
      env:
        {{- /* The stages decode strangers' files, and so get no key at all. */}}
        {{- if not $serves }}
        {{- include "afs.storeEnv" . | nindent 8 }}
        - {name: AFS_MODELS_FROM_STORE, value: "true"}
        {{- else if $gateway }}
        {{- include "afs.keys" (include "afs.roleSecret" .) | nindent 8 }}
        - {name: AFS_TOKEN, valueFrom: {secretKeyRef: {name: {{ $secret }}, key: token}}}
        - {name: AFS_TENANTS, valueFrom: {secretKeyRef: {name: {{ $secret }}, key: tenants, optional: true}}}
        {{- end }}
        {{- if and $batch $signs }}
        - {name: AFS_C2PA_CERTIFICATE, value: /c2pa/tls.crt}
        - {name: AFS_C2PA_KEY, value: /c2pa/tls.key}
        {{- end }}
        - {name: RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH, value: "1073741824"}
        - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
        - {name: RAY_AUTH_SKIP_METRICS, value: "1"}
        - {name: GOMP_SPINCOUNT, value: "3000"}
        - {name: MALLOC_MMAP_THRESHOLD_, value: "33554432"}
        - {name: MALLOC_TOP_PAD_, value: "67108864"}
        - {name: AWS_EC2_METADATA_DISABLED, value: {{ not .root.Values.s3.instanceCredentials | quote }}}
        {{- include "afs.userEnv" . | indent 8 }}
      ports:
        - {name: metrics, containerPort: 8080}
        {{- if $gateway }}
        - {name: grpc, containerPort: 9000}
        {{- else if .head }}
        - {name: gcs-server, containerPort: 6379}
        - {name: dashboard, containerPort: 8265}
        {{- if $batch }}
        - {name: progress, containerPort: 8081}
        {{- end }}
        {{- end }}
      {{- $alive := dict "path" "/api/local_raylet_healthz" "port" 52365 }}
      {{- if .head }}{{ $alive = dict "path" "/api/gcs_healthz" "port" 8265 }}{{ end }}
      startupProbe: {httpGet: {{ toJson $alive }}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 300}
      livenessProbe: {httpGet: {{ toJson $alive }}, timeoutSeconds: 10, failureThreshold: 12}
      readinessProbe:
        {{- if $gateway }}
        grpc: {port: 9000}
        {{- else }}
        httpGet: {{ toJson $alive }}
        {{- end }}
        periodSeconds: 2
        timeoutSeconds: 10
      {{- if $serves }}
      # Serve starts a replacement and lets the replica finish its calls. The raylet then ends by itself.
      # Without a head, as when the whole cluster is deleted, there is nothing to wait for.
      lifecycle:
        preStop:
          exec:
            command:
              - sh
              - -c
              - |
                ray drain-node --reason DRAIN_NODE_REASON_PREEMPTION --reason-message "the pod is being deleted" \
                  --deadline-remaining-seconds 290 > /dev/null 2>&1 &
                while grep -qsx raylet /proc/[0-9]*/comm && wget -qO /dev/null -T 10 -t 3 "$FQ_RAY_IP:8265/api/gcs_healthz"
                do sleep 2; done
      {{- end }}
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
