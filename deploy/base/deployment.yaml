apiVersion: apps/v1
kind: Deployment
metadata:
  name: headway
spec:
  # More replicas need persistence.postgresql, and an emptyDir in place of the claim.
  replicas: 1
  # The old pod must release the claim before the new one can start.
  strategy: { type: Recreate }
  selector:
    matchLabels:
      app.kubernetes.io/name: headway
  template:
    metadata:
      labels:
        app.kubernetes.io/name: headway
    spec:
      serviceAccountName: headway
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: headway
          image: headway:dev
          command: [headway, serve]
          args:
            - --host=0.0.0.0
            - --config=/etc/headway/config.yaml
            - --data-dir=/data
          ports:
            - { name: http, containerPort: 2746 }
          # The port answers once every workflow has been read.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 10
          resources:
            requests: { cpu: 100m, memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/headway, readOnly: true }
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: headway } }
        - { name: data, persistentVolumeClaim: { claimName: headway } }
        - { name: tmp, emptyDir: {} }
