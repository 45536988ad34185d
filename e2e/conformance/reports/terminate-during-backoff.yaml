apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: terminate-during-backoff-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: job
            template: flaky
    - name: flaky
      retryStrategy:
        limit: "3"
        backoff:
          duration: 300s
      container:
        image: busybox
        command: [sh, -c]
        args:
          - exit 1
