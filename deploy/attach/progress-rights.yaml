# Made from deploy/chart/templates/progress-rights.yaml by `npm run manifests`. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway-progress
rules:
  - apiGroups: [argoproj.io]
    resources: [workflowtaskresults]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway-progress
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: headway-progress
subjects:
  - kind: ServiceAccount
    name: headway
