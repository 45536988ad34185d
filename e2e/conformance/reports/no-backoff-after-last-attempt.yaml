apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: no-backoff-after-last-attempt-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: job
            template: flaky
    - name: flaky
      retryStrategy:
        limit: "1"
        backoff:
          duration: 1s
          factor: "300"
      container:
        image: busybox
        command: [sh, -c]
        args:
          - exit 1
