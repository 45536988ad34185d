# Made from deploy/chart/templates/rights.yaml by `npm run manifests`. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway-attach
rules:
  - apiGroups: [argoproj.io]
    resources: [workflows, cronworkflows, workflowtemplates, clusterworkflowtemplates, workfloweventbindings]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, watch, delete]
  - apiGroups: ['']
    resources: [pods/log]
    verbs: [get]
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, watch, create, update]
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get]
  - apiGroups: ['']
    resources: [serviceaccounts]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [watch]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway-attach
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: headway-attach
subjects:
  - kind: ServiceAccount
    name: headway
