{{- /* Lays out the panels of files/dashboards.yaml, two to a row, as Grafana's JSON. */}}
{{- if .Values.monitoring.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "afs.name" . }}-dashboards
  labels: {{ merge (include "afs.labels" . | fromYaml) .Values.monitoring.dashboardLabels | toJson }}
data:
  {{- $source := dict "type" "prometheus" "uid" "${source}" }}
  {{- range $name, $rows := .Files.Get "files/dashboards.yaml" | replace "RELEASE" (include "afs.series" .) | fromYaml }}
  {{- $panels := list }}
  {{- range $n, $row := $rows }}
    {{- $panels = append $panels (dict
      "id" (add1 $n) "type" "timeseries" "title" .title "datasource" $source
      "gridPos" (dict "x" (mul (mod $n 2) 12) "y" (mul (div $n 2) 8) "w" 12 "h" 8)
      "fieldConfig" (dict "defaults" (dict "unit" .unit "min" 0) "overrides" list)
      "targets" (list (dict "refId" "A" "expr" .expr "legendFormat" .legend))) }}
  {{- end }}
  {{- $id := printf "%s-%s-%s" $.Release.Namespace $.Release.Name $name }}
  {{ $id }}.json: {{ dict
    "uid" (sha256sum $id | trunc 20) "title" (printf "AFS %s (%s/%s)" $name $.Release.Namespace $.Release.Name)
    "schemaVersion" 39 "refresh" "30s" "time" (dict "from" "now-1h" "to" "now") "panels" $panels
    "templating" (dict "list" (list (dict "name" "source" "type" "datasource" "query" "prometheus")))
    | toJson | toJson }}
  {{- end }}
{{- end }}
