{{/* Every right here is one that argo-server has too. */}}
{{- define "headway.rules.attach" }}
- apiGroups: [argoproj.io]
  resources: [workflows, cronworkflows, workflowtemplates, clusterworkflowtemplates, workfloweventbindings]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, delete]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
# Parameters, semaphores and artifact repositories.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, update]
# Artifact downloads.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
# The rules of sso.rbac.
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [watch]
{{- end }}

{{- define "headway.rules.cluster" }}
- apiGroups: [argoproj.io]
  resources: [workflows, cronworkflows, workflowtemplates, clusterworkflowtemplates, workfloweventbindings]
  verbs: [get, list, watch, create, update, patch, delete]
# To be named as the owner of pods, where the cluster checks that.
- apiGroups: [argoproj.io]
  resources: [workflows/finalizers]
  verbs: [update]
- apiGroups: [argoproj.io]
  resources: [workflowtaskresults]
  verbs: [list, watch, deletecollection]
- apiGroups: [headway.dev]
  resources: [workflowchunks]
  verbs: [get, list, create, patch, delete]
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
# To stop a step at once, and to end injected sidecars by their kill-cmd annotations.
- apiGroups: [""]
  resources: [pods/exec]
  verbs: [get, create]
# Semaphores, parameters, memoization, artifact repositories and plugins.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, update]
# Pull secrets, the headers of HTTP steps, and artifact downloads.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
# Steps' pull secrets, and the rules of sso.rbac.
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, create, update, delete]
# Artifact collection.
- apiGroups: [batch]
  resources: [jobs]
  verbs: [list, create, patch]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [create, delete]
- apiGroups: [""]
  resources: [events]
  verbs: [list, watch, create]
{{- end }}

{{/* What a user who signed in by sso may do. Only a ClusterRole can grant this. */}}
{{- define "headway.rules.reviews" }}
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}

{{- define "headway.rules.clusterTemplates" }}
- apiGroups: [argoproj.io]
  resources: [clusterworkflowtemplates]
  verbs: [get, list, watch]
{{- end }}

{{/* In the server's own namespace, when it looks after another one. */}}
{{- define "headway.rules.settings" }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
- apiGroups: [""]
  resources: [configmaps, serviceaccounts]
  verbs: [get, list, watch]
{{- end }}

{{- define "headway.rules.leader" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
{{- end }}

{{- define "headway.rules.progress" }}
- apiGroups: [argoproj.io]
  resources: [workflowtaskresults]
  verbs: [list, watch]
{{- end }}

{{- define "headway.rules.metrics" }}
- apiGroups: [argoproj.io]
  resources: [workflows]
  verbs: [list]
{{- end }}
