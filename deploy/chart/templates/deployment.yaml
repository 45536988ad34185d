{{- $name := include "headway.name" . }}
{{- $scheme := include "headway.hasTls" . | empty | ternary "HTTP" "HTTPS" }}
{{- $security := .Values.podSecurityContext }}
{{- if or .Values.platformAssignsIds (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}
{{- $security = omit $security "runAsUser" "runAsGroup" "fsGroup" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "headway.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if not (include "headway.usesClaim" .) }}
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  {{- else }}
  # The old pod must release the claim before the new one can start.
  strategy: { type: Recreate }
  {{- end }}
  selector:
    matchLabels: {{- include "headway.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "headway.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        # The config is read at start, so a change to it must replace the pod.
        checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ $name }}
      securityContext: {{- toYaml $security | nindent 8 }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: headway
          image: {{ include "headway.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [headway, serve]
          args:
            - --host=0.0.0.0
            - --config=/etc/headway{{ if not .Values.existingConfigMap }}/config.yaml{{ end }}
            - --data-dir=/data
            - --mode={{ .Values.mode }}
            {{- if .Values.tls.secretName }}
            - --tls-cert=/etc/headway-tls/tls.crt
            - --tls-key=/etc/headway-tls/tls.key
            {{- else if .Values.tls.selfSigned }}
            - --tls-self-signed
            {{- end }}
            {{- with .Values.extraArgs }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- with .Values.extraEnv }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - { name: http, containerPort: 2746 }
          # The port answers once every workflow has been read.
          startupProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http, scheme: {{ $scheme }} }
            timeoutSeconds: 10
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/headway, readOnly: true }
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.tls.secretName }}
            - { name: tls, mountPath: /etc/headway-tls, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      # Overlays of the plain manifests patch these by their place in the list.
      volumes:
        - name: config
          {{- if .Values.existingConfigMap }}
          # Files are merged in the order of their names, so values.yaml outranks `config` and config.yaml.
          projected:
            sources:
              - configMap: { name: {{ quote .Values.existingConfigMap }} }
              - configMap: { name: {{ $name }}, items: [{ key: config.yaml, path: values.yaml }] }
          {{- else }}
          configMap: { name: {{ $name }} }
          {{- end }}
        - name: data
          {{- if not (include "headway.usesClaim" .) }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim: { claimName: {{ .Values.storage.existingClaim | default $name | quote }} }
          {{- end }}
        - { name: tmp, emptyDir: {} }
        {{- with .Values.tls.secretName }}
        - { name: tls, secret: { secretName: {{ quote . }} } }
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
