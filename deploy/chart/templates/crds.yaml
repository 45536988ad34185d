{{- /*
Deleting a CRD deletes all its objects, so the release must never own one. Those that the cluster lacks are created by
a hook, which Helm neither tracks nor deletes. Unlike crds/, that also happens on an upgrade from attach mode.
Rendering with no cluster cannot tell what is there, and gives none.
*/}}
{{- if and (eq .Values.mode "cluster") .Values.crds.install (lookup "v1" "Namespace" "" "kube-system") }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- if not (lookup $crd.apiVersion $crd.kind "" $crd.metadata.name) }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/hook" "pre-install,pre-upgrade") }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
