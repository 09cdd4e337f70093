{{- if and .Values.monitoring.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
{{- $labels := merge (include "afs.labels" . | fromYaml) .Values.monitoring.labels | toJson }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "afs.name" . }}
  labels: {{ $labels }}
spec:
  selector:
    matchLabels: {{- include "afs.selector" . | nindent 6 }}
  podMetricsEndpoints:
    {{- range list "metrics" "progress" }}
    - port: {{ . }}
      interval: 15s
      relabelings: [{action: replace, targetLabel: afs, replacement: {{ quote $.Release.Name }}}]
    {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "afs.name" . }}
  labels: {{ $labels }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "RELEASE" (include "afs.series" .) | nindent 2 }}
{{- end }}
