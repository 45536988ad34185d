# Made from deploy/chart/templates/step-rights.yaml by `npm run manifests`. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway-step
rules:
  - apiGroups: [argoproj.io]
    resources: [workflowtaskresults]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: headway-step
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: headway-step
subjects:
  - kind: ServiceAccount
    name: default
