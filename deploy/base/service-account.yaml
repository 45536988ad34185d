# Made from deploy/chart/templates/service-account.yaml by `npm run manifests`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: headway
