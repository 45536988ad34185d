{{- $name := include "headway.name" . }}
{{- $only := include "headway.onlyNamespace" . }}
{{- $subject := include "headway.subject" . | fromYaml }}
{{- $reviews := include "headway.rules.reviews" . }}

{{- $rules := include (print "headway.rules." .Values.mode) . }}
{{- if not $only }}{{ $rules = print $rules $reviews }}{{ end }}
{{- with .Values.rbac.extraRules }}{{ $rules = print $rules "\n" (toYaml .) }}{{ end }}
{{- $role := eq .Values.mode "attach" | ternary (print $name "-attach") $name }}
{{- include "headway.grant" (dict "name" $role "namespace" $only "rules" $rules "subject" $subject) }}

{{- if and $only .Values.rbac.clusterRole }}
{{- $rules := print (include "headway.rules.clusterTemplates" .) $reviews }}
{{- include "headway.grant" (dict "name" (print $name "-" .Release.Namespace) "rules" $rules "subject" $subject) }}
{{- end }}

{{- if and $only (ne $only .Release.Namespace) }}
{{- $rules := include "headway.rules.settings" . }}
{{- include "headway.grant" (dict "name" (print $name "-settings") "namespace" .Release.Namespace "rules" $rules "subject" $subject) }}
{{- end }}

{{- if eq .Values.mode "cluster" }}
{{- $namespace := dig "leaderElection" "namespace" .Release.Namespace .Values.config }}
{{- $rules := include "headway.rules.leader" . }}
{{- include "headway.grant" (dict "name" (print $name "-leader") "namespace" $namespace "rules" $rules "subject" $subject) }}
{{- end }}
