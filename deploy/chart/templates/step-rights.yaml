{{- /* What a step's service account needs, as under Argo. */}}
{{- if eq .Values.mode "cluster" }}
{{- $name := print (include "headway.name" .) "-step" }}
{{- $only := include "headway.onlyNamespace" . }}
{{- $kind := empty $only | ternary "ClusterRole" "Role" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $only }}
  namespace: {{ quote . }}
  {{- end }}
rules:
  - apiGroups: [argoproj.io]
    resources: [workflowtaskresults]
    verbs: [create, patch]

{{- $byNamespace := dict }}
{{- range .Values.rbac.stepAccounts }}
{{- $namespace := .namespace | default $only | default $.Release.Namespace }}
{{- if and $only (ne $namespace $only) }}
{{- fail (printf "rbac.stepAccounts names the namespace %s, but only %s is looked after" $namespace $only) }}
{{- end }}
{{- $subject := dict "kind" "ServiceAccount" "name" .name "namespace" $namespace }}
{{- $_ := set $byNamespace $namespace (append (dig $namespace list $byNamespace) $subject) }}
{{- end }}
{{- range $namespace, $subjects := $byNamespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }} }
subjects: {{- toYaml $subjects | nindent 2 }}
{{- end }}
{{- end }}
