{{- if not .Values.secrets.existingSecret }}
{{- $held := (lookup "v1" "Secret" .Release.Namespace (include "afs.name" .)).data | default dict }}
{{- $given := dict "token" .Values.secrets.token "s3-access-key" .Values.secrets.s3AccessKey "s3-secret-key" .Values.secrets.s3SecretKey }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "afs.name" . }}
  labels: {{- include "afs.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep  # with the data that it opens
data:
  {{- range $key, $value := $given }}
  {{- if and $.Values.s3.endpoint (ne $key "token") (not $value) (not (get $held $key)) }}
    {{- fail "s3.endpoint needs secrets.s3AccessKey and secrets.s3SecretKey, or secrets.existingSecret" }}
  {{- end }}
  {{ $key }}: {{ b64enc $value | default (get $held $key) | default (randAlphaNum 40 | b64enc) }}
  {{- end }}
  tenants: {{ toJson .Values.secrets.tenants | b64enc }}
{{- end }}
