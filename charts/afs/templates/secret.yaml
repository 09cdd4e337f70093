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
  {{- $known := b64enc $value | default (get $held $key) }}
  {{- if or $known (eq $key "token") (not $.Values.s3.endpoint) }}
  {{ $key }}: {{ $known | default (randAlphaNum 40 | b64enc) }}
  {{- else }}
    {{- range $role, $own := $.Values.batch.enabled | ternary $.Values.roles (omit $.Values.roles "batch") }}
    {{- if not (or $own.secret $own.annotations $.Values.s3.instanceCredentials) }}
      {{- fail (printf "s3.endpoint needs secrets.s3AccessKey and secrets.s3SecretKey, or secrets.existingSecret, or roles.%s" $role) }}
    {{- end }}
    {{- end }}
  {{- end }}
  {{- end }}
  tenants: {{ toJson .Values.secrets.tenants | b64enc }}
{{- end }}
