{{- if and (eq .Values.mode "attach") .Values.rbac.progress }}
{{- include "headway.grant" (dict
  "name" (print (include "headway.name" .) "-progress")
  "namespace" (include "headway.onlyNamespace" .)
  "rules" (include "headway.rules.progress" .)
  "subject" (include "headway.subject" . | fromYaml)) }}
{{- end }}
