{{- if .Values.loadPack }}
apiVersion: batch/v1
kind: Job
metadata:
  # A job cannot be changed, so each revision has its own.
  name: {{ include "afs.name" . }}-pack-{{ .Release.Revision }}
  labels: {{- include "afs.labels" . | nindent 4 }}
spec:
  backoffLimit: 8
  template:
    metadata:
      labels: {{- include "afs.labels" . | nindent 8 }}
    spec:
      {{- include "afs.pod" (dict "root" . "pod" .Values.pods.head) | nindent 6 }}
      serviceAccountName: {{ include "afs.name" . }}-admin
      automountServiceAccountToken: false
      restartPolicy: OnFailure
      containers:
        - name: load
          {{- include "afs.image" . | nindent 10 }}
          {{- include "afs.confined" .Values.pods.head | nindent 10 }}
          command: [sh, -c, 'afs models pull "$AFS_PACK" && afs models push "$AFS_PACK"']
          env:
            {{- include "afs.storeEnv" (dict "root" . "role" "admin") | nindent 12 }}
            {{- include "afs.userEnv" (dict "root" . "pod" .Values.pods.head) | indent 12 }}
          volumeMounts: [{name: models, mountPath: /models}]
      volumes: [{name: models, emptyDir: {}}]
{{- end }}
{{- with .Values.training }}
{{- if .enabled }}
{{- $words := concat (list "afs" "train" .name "--cluster" "auto" "--workers" .workers) .args }}
{{- $quoted := list }}
{{- range $words }}{{ $quoted = append $quoted (toString . | replace "'" "'\\''" | squote) }}{{ end }}
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: {{ include "afs.name" $ }}-{{ join " " $quoted | sha256sum | trunc 8 }}
  labels: {{- include "afs.labels" $ | nindent 4 }}
  finalizers: [ray.io/rayjob-finalizer]  # as for the RayService
spec:
  entrypoint: {{ join " " $quoted | toJson }}
  submissionMode: HTTPMode
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions: {mode: token}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template: {{- include "afs.rayPod" (dict "root" $ "pod" $.Values.pods.head "component" "training" "role" "admin" "head" true) | nindent 8 }}
    workerGroupSpecs:
      - groupName: training
        replicas: {{ .workers }}
        minReplicas: {{ .workers }}
        maxReplicas: {{ .workers }}
        rayStartParams: {}
        template: {{- include "afs.rayPod" (dict "root" $ "pod" . "component" "training" "role" "admin") | nindent 10 }}
{{- end }}
{{- end }}
