# Made from deploy/chart/templates/deployment.yaml by `npm run manifests`. Do not edit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: headway
spec:
  replicas: 1
  strategy:
    type: Recreate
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
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: headway
          image: headway:dev
          imagePullPolicy: IfNotPresent
          command:
            - headway
            - serve
          args:
            - '--host=0.0.0.0'
            - '--config=/etc/headway/config.yaml'
            - '--data-dir=/data'
            - '--mode=cluster'
          ports:
            - {name: http, containerPort: 2746}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/headway, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap:
            name: headway
        - name: data
          persistentVolumeClaim:
            claimName: headway
        - name: tmp
          emptyDir: {}
