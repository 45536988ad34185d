# Made from deploy/chart/templates/rights.yaml by `npm run manifests`. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway
rules:
  - apiGroups: [argoproj.io]
    resources: [workflows, cronworkflows, workflowtemplates, clusterworkflowtemplates, workfloweventbindings]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [argoproj.io]
    resources: [workflows/finalizers]
    verbs: [update]
  - apiGroups: [argoproj.io]
    resources: [workflowtaskresults]
    verbs: [list, watch, deletecollection]
  - apiGroups: [headway.dev]
    resources: [workflowchunks]
    verbs: [get, list, create, patch, delete]
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: ['']
    resources: [pods/log]
    verbs: [get]
  - apiGroups: ['']
    resources: [pods/exec]
    verbs: [get, create]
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
    resources: [persistentvolumeclaims]
    verbs: [get, create, update, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, create, patch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [create, delete]
  - apiGroups: ['']
    resources: [events]
    verbs: [list, watch, create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: headway
subjects:
  - kind: ServiceAccount
    name: headway
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: headway-leader
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: headway-leader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: headway-leader
subjects:
  - kind: ServiceAccount
    name: headway
