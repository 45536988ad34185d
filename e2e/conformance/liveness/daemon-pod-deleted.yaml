apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: daemon-pod-deleted-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - { name: monitor, template: monitor }
        - - { name: work, template: work }
    - name: monitor
      daemon: true
      retryStrategy: { limit: 3 }
      container:
        image: busybox
        command: [sh, -c]
        args: ["sleep 300"]
    - name: work
      container:
        image: busybox
        command: [sh, -c]
        args: ["sleep 15; exit 1"]
