# Callers use the Service that KubeRay makes. This one is for `kubectl port-forward`, which would
# take any of that one's pods, gateway or not.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "afs.name" . }}-gateways
  labels: {{- include "afs.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "afs.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - {name: grpc, port: 9000}
{{- with .Values.route }}
{{- if .enabled }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: {{ include "afs.name" $ }}
  labels: {{- include "afs.labels" $ | nindent 4 }}
spec:
  gatewayClassName: {{ required "route.gatewayClass is needed" .gatewayClass | quote }}
  listeners:
    - name: grpc
      protocol: HTTPS
      port: 443
      hostname: {{ required "route.hostname is needed" .hostname | quote }}
      tls:
        certificateRefs: [{name: {{ required "route.tlsSecret is needed" .tlsSecret | quote }}}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: {{ include "afs.name" $ }}
  labels: {{- include "afs.labels" $ | nindent 4 }}
spec:
  parentRefs: [{name: {{ include "afs.name" $ }}}]
  rules:
    # Not reflection, which needs no token.
    - matches:
        - method: {service: afs.v1.FaceSwapService}
        - method: {service: grpc.health.v1.Health}
      backendRefs: [{name: {{ include "afs.name" $ }}, port: {{ $.Values.service.port }}}]
{{- end }}
{{- end }}
