{{/* The name of the release's objects. It is also their selector, so two releases can share a namespace. */}}
{{- define "headway.name" -}}
{{- $name := contains "headway" .Release.Name | ternary .Release.Name (printf "%s-headway" .Release.Name) }}
{{- $name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "headway.metadata" -}}
name: {{ include "headway.name" . }}
namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{- define "headway.selector" -}}
app.kubernetes.io/name: {{ include "headway.name" . }}
{{- end }}

{{- define "headway.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* The one namespace that is looked after, or nothing for all. */}}
{{- define "headway.onlyNamespace" -}}
{{ .Values.config.namespace | default (.Values.singleNamespace | ternary .Release.Namespace "") }}
{{- end }}

{{/* Not empty if the pod's port speaks HTTPS. */}}
{{- define "headway.hasTls" -}}
{{ if or .Values.tls.secretName .Values.tls.selfSigned }}true{{ end }}
{{- end }}

{{/* Not empty if the history is in PostgreSQL. The chart cannot see into existingConfigMap, so replicas tell of it. */}}
{{- define "headway.hasDatabase" -}}
{{- $inConfigMap := and .Values.existingConfigMap (gt (int .Values.replicas) 1) }}
{{- if or .Values.postgresql.host (dig "persistence" "postgresql" "" .Values.config) $inConfigMap }}true{{ end }}
{{- end }}

{{/*
Not empty if the pod mounts the claim. Attach mode writes nothing to a database, and a single replica copies the history
of an existing claim into one.
*/}}
{{- define "headway.usesClaim" -}}
{{- $claim := .Values.storage.existingClaim | default (include "headway.name" .) }}
{{- $hasHistory := and (eq (int .Values.replicas) 1) (lookup "v1" "PersistentVolumeClaim" .Release.Namespace $claim) }}
{{- if or (eq .Values.mode "attach") (not (include "headway.hasDatabase" .)) $hasHistory }}true{{ end }}
{{- end }}

{{/* Where people reach the server, or nothing. An Ingress may have its certificate from elsewhere, so this is HTTPS. */}}
{{- define "headway.publicUrl" -}}
{{- $ofIngress := empty .Values.ingress.host | ternary "" (printf "https://%s" .Values.ingress.host) }}
{{- dig "server" "publicUrl" $ofIngress .Values.config | trimSuffix "/" }}
{{- end }}

{{/*
A role and its binding, from `name`, `rules` (as text) and `subject`. Without a `namespace` they are cluster-wide.
*/}}
{{- define "headway.grant" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
rules: {{- .rules | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }} }
subjects:
  - {{ toJson .subject }}
{{- end }}

{{- define "headway.subject" -}}
{ kind: ServiceAccount, name: {{ include "headway.name" . }}, namespace: {{ quote .Release.Namespace }} }
{{- end }}
