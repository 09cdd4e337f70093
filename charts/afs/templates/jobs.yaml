{{- if .Values.loadPack }}
apiVersion: batch/v1
kind: Job
metadata:
  # A job cannot be changed, so each revision has its own.
  name: {{ include "afs.name" . }}-pack-{{ .Release.Revision }}
  labels: {{- include "afs.labels" . | nindent 4 }}
spec:
  backoffLimit: 8
  template:
    metadata:
      labels: {{- include "afs.labels" . | nindent 8 }}
    spec:
      {{- include "afs.pod" (dict "root" . "pod" .Values.pods.head) | nindent 6 }}
      serviceAccountName: {{ include "afs.name" . }}-admin
      automountServiceAccountToken: false
      restartPolicy: OnFailure
      containers:
        - name: load
          {{- include "afs.image" . | nindent 10 }}
          {{- include "afs.confined" .Values.pods.head | nindent 10 }}
          command: [sh, -c, 'afs models pull "$AFS_PACK" && afs models push "$AFS_PACK"']
          env:
            {{- include "afs.storeEnv" (dict "root" . "role" "admin") | nindent 12 }}
            {{- include "afs.userEnv" (dict "root" . "pod" .Values.pods.head) | indent 12 }}
          volumeMounts: [{name: models, mountPath: /models}]
      volumes: [{name: models, emptyDir: {}}]
{{- end }}
{{- with .Values.training }}
{{- if .enabled }}
{{- $words := concat (list "afs" "train" .name "--cluster" "auto" "--workers" .workers) .args }}
---
{{ include "afs.rayJob" (dict "root" $ "job" . "words" $words "component" "training" "role" "admin") }}
{{- end }}
{{- end }}
{{- with .Values.batch }}
{{- if .enabled }}
{{- if not (and .args (has (first .args) (list "swap" "anonymize"))) }}
  {{- fail "batch.args must begin with swap or anonymize" }}
{{- end }}
{{- $words := concat (list "afs") .args (list "--cluster" "auto" "--metrics-port" 8081) }}
---
{{ include "afs.rayJob" (dict "root" $ "job" . "words" $words "component" "batch" "role" "batch") }}
{{- end }}
{{- end }}
