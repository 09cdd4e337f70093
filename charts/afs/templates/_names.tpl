{{/* Short, because KubeRay adds suffixes and allows 47 characters. */}}
{{- define "afs.name" -}}
{{ contains "afs" .Release.Name | ternary .Release.Name (printf "%s-afs" .Release.Name) | trunc 36 | trimSuffix "-" }}
{{- end }}

{{- define "afs.selector" -}}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/part-of: afs
{{- end }}

{{- define "afs.labels" -}}
{{ include "afs.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "afs.secret" -}}
{{ .Values.secrets.existingSecret | default (include "afs.name" .) }}
{{- end }}

{{/* Matches this release's series. */}}
{{- define "afs.series" -}}
namespace="{{ .Release.Namespace }}",afs="{{ .Release.Name }}"
{{- end }}
