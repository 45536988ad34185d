{{- /* What the values schema cannot say in clear words. */}}
{{- if and (gt (int .Values.replicas) 1) (not (include "headway.hasDatabase" .)) }}
{{- fail "more than one replica needs postgresql.host, so that all have the same history" }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (eq .Values.mode "attach") }}
{{- fail "attach mode keeps its history on a claim, and so has one replica" }}
{{- end }}
{{- if and .Values.tls.secretName .Values.tls.selfSigned }}
{{- fail "set tls.secretName or tls.selfSigned, not both" }}
{{- end }}
{{- if and .Values.sso.issuer (include "headway.onlyNamespace" .) (not .Values.rbac.clusterRole) }}
{{- fail "sso needs rbac.clusterRole, since only a ClusterRole can grant access reviews" }}
{{- end }}
{{- if eq .Values.existingConfigMap (include "headway.name" .) }}
{{- fail "existingConfigMap has the name of the chart's own ConfigMap; rename it, or the release" }}
{{- end }}
