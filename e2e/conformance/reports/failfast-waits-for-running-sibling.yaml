apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: failfast-waits-for-running-sibling-
spec:
  entrypoint: main
  templates:
    - name: main
      parallelism: 2
      failFast: true
      steps:
        - - name: breaks
            template: bad
          - name: slow
            template: slow
          - name: queued
            template: ok
        - - name: after
            template: ok
    - name: bad
      container:
        image: busybox
        command: [sh, -c]
        args:
          - exit 1
    - name: slow
      container:
        image: busybox
        command: [sh, -c]
        args:
          - sleep 6
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
