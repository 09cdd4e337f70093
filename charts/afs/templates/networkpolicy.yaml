{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $own := include "afs.selector" $ | fromYaml }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "afs.name" $ }}
  labels: {{- include "afs.labels" $ | nindent 4 }}
spec:
  podSelector: {matchLabels: {{ toJson $own }}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {{ toJson $own }}}}]
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote .operatorNamespace }}}}
          podSelector: {matchLabels: {app.kubernetes.io/component: kuberay-operator}}
      ports: [{port: 8265}]
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote .monitoringNamespace }}}}}]
      ports: [{port: 8080}, {port: 8081}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "afs.name" $ }}-grpc
  labels: {{- include "afs.labels" $ | nindent 4 }}
spec:
  podSelector: {matchLabels: {{ merge (dict "app.kubernetes.io/component" "gateway") $own | toJson }}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9000}]
      {{- with .clients }}
      from: {{ toJson . }}
      {{- end }}
{{- end }}
{{- end }}
