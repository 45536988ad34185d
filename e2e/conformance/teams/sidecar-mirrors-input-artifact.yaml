apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: sidecar-mirrors-input-artifact-
  labels:
    case: sidecar-mirrors-input-artifact
spec:
  entrypoint: main
  templates:
    - name: main
      inputs:
        artifacts:
          - name: f
            path: /in/f
            raw:
              data: hi
      volumes:
        - name: s
          emptyDir: {}
      sidecars:
        - name: side
          mirrorVolumeMounts: true
          image: busybox
          command:
            - sh
            - "-c"
          args:
            - cp /in/f /s/copy; touch /s/done
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - for i in $(seq 100); do test -f /s/done && break; sleep 0.1; done; grep hi /s/copy
        volumeMounts:
          - name: s
            mountPath: /s
