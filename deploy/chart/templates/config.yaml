{{- $config := dict }}
{{- $publicUrl := include "headway.publicUrl" . }}
{{- with include "headway.onlyNamespace" . }}{{ $_ := set $config "namespace" . }}{{ end }}
{{- with $publicUrl }}{{ $_ := set $config "server" (dict "publicUrl" .) }}{{ end }}

{{- if eq .Values.mode "cluster" }}
{{- /* These replace the executor that Argo's ConfigMap may name. */}}
{{- $_ := set $config "executor" (dict "image" (include "headway.image" .) "imagePullPolicy" .Values.image.pullPolicy) }}
{{- /* Argo's controller keeps its Lease in its own namespace, whichever one it looks after. */}}
{{- $_ := set $config "leaderElection" (dict "namespace" .Release.Namespace) }}
{{- end }}

{{- if .Values.postgresql.host }}
{{- $secret := required "postgresql.host needs postgresql.secretName" .Values.postgresql.secretName }}
{{- $database := omit .Values.postgresql "secretName" }}
{{- $_ := set $database "userNameSecret" (dict "name" $secret "key" "username") }}
{{- $_ := set $database "passwordSecret" (dict "name" $secret "key" "password") }}
{{- $_ := set $config "persistence" (dict "postgresql" $database) }}
{{- end }}

{{- if .Values.sso.issuer }}
{{- $secret := required "sso.issuer needs sso.secretName" .Values.sso.secretName }}
{{- $redirectUrl := .Values.sso.redirectUrl | default (and $publicUrl (print $publicUrl "/oauth2/callback")) }}
{{- $_ := set $config "sso" (dict
  "issuer" .Values.sso.issuer
  "redirectUrl" (required "sso.issuer needs sso.redirectUrl or ingress.host" $redirectUrl)
  "clientId" (dict "name" $secret "key" "client-id")
  "clientSecret" (dict "name" $secret "key" "client-secret")) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "headway.metadata" . | nindent 2 }}
data:
  config.yaml: | {{- mergeOverwrite $config .Values.config | toYaml | nindent 4 }}
