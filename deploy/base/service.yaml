# Made from deploy/chart/templates/service.yaml by `npm run manifests`. Do not edit.
apiVersion: v1
kind: Service
metadata:
  name: headway
  labels:
    app.kubernetes.io/name: headway
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: headway
  ports:
    - name: http
      port: 2746
      targetPort: http
