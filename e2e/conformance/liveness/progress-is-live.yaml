apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: progress-is-live-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - { name: render, template: render }
    - name: render
      container:
        image: busybox
        command: [sh, -c]
        args:
          - for frame in 1 2 3; do echo "$frame/4" > "$ARGO_PROGRESS_FILE"; sleep 4; done
