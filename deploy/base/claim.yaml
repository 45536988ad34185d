# The history, saved logs and sign-in sessions.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: headway
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 10Gi }
