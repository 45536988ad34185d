apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: stop-runs-dag-exit-handler-
spec:
  entrypoint: main
  onExit: handler
  templates:
    - name: main
      steps:
        - - name: work
            template: long
    - name: handler
      dag:
        tasks:
          - name: release
            template: ok
          - name: notify
            template: ok
            depends: release
    - name: long
      container:
        image: busybox
        command: [sh, -c]
        args:
          - sleep 300
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
