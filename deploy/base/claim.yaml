# Made from deploy/chart/templates/claim.yaml by `npm run manifests`. Do not edit.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: headway
spec:
  accessModes:
    - ReadWriteOnce
  resources:
    requests:
      storage: 10Gi
