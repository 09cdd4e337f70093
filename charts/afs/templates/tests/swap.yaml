apiVersion: v1
kind: Pod
metadata:
  name: {{ include "afs.name" . }}-test
  labels: {{- include "afs.labels" . | nindent 4 }}
  annotations: {helm.sh/hook: test, helm.sh/hook-delete-policy: before-hook-creation}
spec:
  {{- include "afs.pod" (dict "root" . "pod" .Values.pods.head) | nindent 2 }}
  automountServiceAccountToken: false
  restartPolicy: Never
  containers:
    - name: swap
      {{- include "afs.image" . | nindent 6 }}
      {{- include "afs.confined" .Values.client | nindent 6 }}
      workingDir: /tmp
      command: [sh, -ec]
      args:
        - |
          afs sample --seed 18 -o source.jpg --server "$SERVER"
          afs sample --seed 0 -o target.jpg --server "$SERVER"
          afs swap source.jpg target.jpg -o swap.jpg --server "$SERVER"
      env:
        - {name: SERVER, value: "{{ include "afs.name" . }}:{{ .Values.service.port }}"}
        - {name: AFS_TOKEN, valueFrom: {secretKeyRef: {name: {{ include "afs.secret" . }}, key: token}}}
