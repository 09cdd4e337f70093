{{- if not .Values.s3.endpoint }}
{{- $name := printf "%s-minio" (include "afs.name" .) }}
{{- $selector := merge (include "afs.selector" . | fromYaml) (dict "app.kubernetes.io/component" "minio") | toJson }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "afs.labels" . | nindent 4 }}
spec:
  selector: {{ $selector }}
  ports: [{name: s3, port: 9000}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "afs.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  selector: {matchLabels: {{ $selector }}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  template:
    metadata: {labels: {{ $selector }}}
    spec:
      {{- include "afs.pod" (dict "root" . "pod" .Values.minio) | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: minio
          image: {{ quote .Values.minio.image }}
          {{- include "afs.confined" .Values.minio | nindent 10 }}
          args: [server, --certs-dir, /tmp/certs, /data]
          env:
            - {name: MINIO_UPDATE, value: "off"}
            - {name: MINIO_BROWSER, value: "off"}
            - {name: MINIO_ROOT_USER, valueFrom: {secretKeyRef: {name: {{ include "afs.secret" . }}, key: s3-access-key}}}
            - {name: MINIO_ROOT_PASSWORD, valueFrom: {secretKeyRef: {name: {{ include "afs.secret" . }}, key: s3-secret-key}}}
          ports: [{name: s3, containerPort: 9000}]
          livenessProbe: {httpGet: {path: /minio/health/live, port: s3}, initialDelaySeconds: 30}
          readinessProbe: {httpGet: {path: /minio/health/ready, port: s3}, periodSeconds: 2}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ quote .Values.minio.size }}}}
        {{- with .Values.minio.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "afs.name" . }}-accounts-{{ .Release.Revision }}
  labels: {{- include "afs.labels" . | nindent 4 }}
spec:
  template:
    metadata:
      labels: {{- include "afs.labels" . | nindent 8 }}
    spec:
      {{- include "afs.pod" (dict "root" . "pod" .Values.minio) | nindent 6 }}
      automountServiceAccountToken: false
      restartPolicy: OnFailure
      containers:
        - name: accounts
          {{- include "afs.image" . | nindent 10 }}
          {{- include "afs.confined" .Values.client | nindent 10 }}
          command: [sh, -c, 'trap exit TERM; until python -c "$0"; do sleep 3; done']  # until MinIO is up
          args: [{{ .Files.Get "files/minio_accounts.py" | toJson }}]
          env:
            - {name: MINIO, value: "{{ $name }}:9000"}
            - {name: BUCKET, value: {{ quote .Values.s3.bucket }}}
            {{- include "afs.keys" (include "afs.secret" .) | nindent 12 }}
            {{- range $role, $_ := .Values.roles }}
            - name: {{ upper $role }}_SECRET_KEY
              valueFrom: {secretKeyRef: {name: {{ include "afs.name" $ }}-{{ $role }}, key: s3-secret-key}}
            {{- end }}
{{- end }}
