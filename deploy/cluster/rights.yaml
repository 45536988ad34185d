apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway
rules:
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
  # Optional: without it, a step that is stopped hears of it a second or two later.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  # Semaphores, parameters and memoization.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update]
  # Pull secrets, the headers of HTTP steps, and artifact downloads.
  - apiGroups: [""]
    resources: [secrets, serviceaccounts]
    verbs: [get]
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
  # What a user who signed in by sso may do.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: headway }
subjects:
  - { kind: ServiceAccount, name: headway }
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
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: headway-leader }
subjects:
  - { kind: ServiceAccount, name: headway }
