{{- if and .Values.monitoring.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
{{- $labels := merge (include "afs.labels" . | fromYaml) .Values.monitoring.labels | toJson }}
{{- /* Ray's own port on every node, and that of a batch job's command. */}}
{{- range $suffix, $port := dict "" "metrics" "-batch" "progress" }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "afs.name" $ }}{{ $suffix }}
  labels: {{ $labels }}
spec:
  selector:
    matchLabels: {{- include "afs.selector" $ | nindent 6 }}
  podMetricsEndpoints:
    - port: {{ $port }}
      interval: 15s
      relabelings: [{action: replace, targetLabel: afs, replacement: {{ quote $.Release.Name }}}]
---
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "afs.name" . }}
  labels: {{ $labels }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "RELEASE" (include "afs.series" .) | nindent 2 }}
{{- end }}
