{{- if .Values.serviceMonitor.enabled }}
{{- $account := print (include "headway.name" .) "-metrics" }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "headway.metadata" . | nindent 2 }}
  {{- with .Values.serviceMonitor.labels }}
  labels: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    matchLabels: {{- include "headway.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      # A metric's `namespace` is that of its workflow, and must not be replaced by the pod's.
      honorLabels: true
      authorization:
        credentials: { name: {{ $account }}, key: token }
      {{- if include "headway.hasTls" . }}
      scheme: https
      {{- /* Prometheus calls each pod by its address, which no certificate names. */}}
      {{- $byName := dict "serverName" (printf "%s.%s.svc" (include "headway.name" .) .Release.Namespace) }}
      {{- $default := .Values.tls.selfSigned | ternary (dict "insecureSkipVerify" true) $byName }}
      tlsConfig: {{- mergeOverwrite $default .Values.serviceMonitor.tlsConfig | toYaml | nindent 8 }}
      {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  namespace: {{ quote .Release.Namespace }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: {{ $account }}
  namespace: {{ quote .Release.Namespace }}
  annotations:
    kubernetes.io/service-account.name: {{ $account }}
{{- include "headway.grant" (dict
  "name" $account
  "namespace" (include "headway.onlyNamespace" .)
  "rules" (include "headway.rules.metrics" .)
  "subject" (dict "kind" "ServiceAccount" "name" $account "namespace" .Release.Namespace)) }}
{{- end }}
