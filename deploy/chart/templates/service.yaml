apiVersion: v1
kind: Service
metadata:
  {{- include "headway.metadata" . | nindent 2 }}
  labels: {{- include "headway.selector" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "headway.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
      {{- if include "headway.hasTls" . }}
      appProtocol: https
      {{- end }}
