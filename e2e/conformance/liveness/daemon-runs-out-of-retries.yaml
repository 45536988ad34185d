apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: daemon-runs-out-of-retries-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - { name: monitor, template: monitor }
        - - { name: work, template: work }
    - name: monitor
      daemon: true
      retryStrategy: { limit: 1, retryPolicy: Always }
      container:
        image: busybox
        command: [sh, -c]
        args: ["sleep 4; exit 143"]
    - name: work
      container:
        image: busybox
        command: [sh, -c]
        args: ["sleep 20"]
