# Every right here but the last is one that argo-server has too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway-attach
rules:
  - apiGroups: [argoproj.io]
    resources: [workflows, cronworkflows, workflowtemplates, clusterworkflowtemplates, workfloweventbindings]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update]
  # Artifact downloads.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [watch]
  # What a user who signed in by sso may do.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway-attach
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: headway-attach }
subjects:
  - { kind: ServiceAccount, name: headway }
