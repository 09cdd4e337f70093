{{- range $role, $given := .Values.roles }}
{{- $name := printf "%s-%s" (include "afs.name" $) $role }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "afs.labels" $ | nindent 4 }}
  annotations: {{ toJson $given.annotations }}
{{- if not $.Values.s3.endpoint }}
{{- $held := (lookup "v1" "Secret" $.Release.Namespace $name).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "afs.labels" $ | nindent 4 }}
data:
  s3-access-key: {{ printf "afs-%s" $role | b64enc }}
  s3-secret-key: {{ get $held "s3-secret-key" | default (randAlphaNum 40 | b64enc) }}
{{- end }}
{{- end }}
