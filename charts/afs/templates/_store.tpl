{{- define "afs.endpoint" -}}
{{ .Values.s3.endpoint | default (printf "http://%s-minio:9000" (include "afs.name" .)) }}
{{- end }}

{{/* The Secret with a role's keys to the store. Takes `root` and `role`. */}}
{{- define "afs.roleSecret" -}}
{{- if .root.Values.s3.endpoint -}}
{{ (get .root.Values.roles .role).secret | default (include "afs.secret" .root) }}
{{- else -}}
{{ include "afs.name" .root }}-{{ .role }}
{{- end }}
{{- end }}

{{/* The keys in the given Secret. They are optional, as a service account may stand in for them. */}}
{{- define "afs.keys" -}}
- {name: AWS_ACCESS_KEY_ID, valueFrom: {secretKeyRef: {name: {{ . }}, key: s3-access-key, optional: true}}}
- {name: AWS_SECRET_ACCESS_KEY, valueFrom: {secretKeyRef: {name: {{ . }}, key: s3-secret-key, optional: true}}}
{{- end }}

{{/* For `afs` commands that work on the store. Takes `root` and `role`. */}}
{{- define "afs.storeEnv" -}}
{{- with .root -}}
- {name: AFS_PACK, value: {{ quote .Values.pack }}}
- {name: AFS_S3__ENDPOINT, value: {{ include "afs.endpoint" . | quote }}}
- {name: AFS_S3__BUCKET, value: {{ quote .Values.s3.bucket }}}
- {name: AFS_S3__REGION, value: {{ quote .Values.s3.region }}}
- {name: AFS_S3__STS_ENDPOINT, value: {{ quote .Values.s3.stsEndpoint }}}
- {name: AFS_S3__INSTANCE_CREDENTIALS, value: {{ quote .Values.s3.instanceCredentials }}}
{{- end }}
{{ include "afs.keys" (include "afs.roleSecret" .) }}
{{- end }}
