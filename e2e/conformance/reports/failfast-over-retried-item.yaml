apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: failfast-over-retried-item-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: batch
            template: batch
          - name: report
            template: ok
            depends: batch
    - name: batch
      parallelism: 1
      failFast: true
      steps:
        - - name: work
            template: flaky
            withItems:
              - first
              - second
    - name: flaky
      retryStrategy:
        limit: "1"
      container:
        image: busybox
        command: [sh, -c]
        args:
          - exit 1
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
