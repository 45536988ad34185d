{{- if .Values.ingress.host }}
{{- /* ingress-nginx does not read the Service's appProtocol, and takes only 1 MiB of a request. */}}
{{- $annotations := dict "nginx.ingress.kubernetes.io/proxy-body-size" "16m" }}
{{- if include "headway.hasTls" . }}
{{- $_ := set $annotations "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "headway.metadata" . | nindent 2 }}
  annotations: {{- mergeOverwrite $annotations .Values.ingress.annotations | toYaml | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - { hosts: [{{ quote $.Values.ingress.host }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote .Values.ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "headway.name" . }}, port: { name: http } }
{{- end }}
