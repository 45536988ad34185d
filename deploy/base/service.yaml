apiVersion: v1
kind: Service
metadata:
  name: headway
spec:
  selector:
    app.kubernetes.io/name: headway
  ports:
    - { name: http, port: 2746, targetPort: http }
