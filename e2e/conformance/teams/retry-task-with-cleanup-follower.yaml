apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: retry-task-with-cleanup-follower-
  labels:
    case: retry-task-with-cleanup-follower
spec:
  entrypoint: main
  arguments:
    parameters:
      - name: gate
        value: shut
  templates:
    - name: main
      dag:
        tasks:
          - name: a
            template: gate
          - name: report
            template: ok
            depends: a.Succeeded || a.Failed
          - name: ship
            template: ok
            depends: a
          - name: b
            template: gate
    - name: ok
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - "true"
    - name: gate
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - test '{{workflow.parameters.gate}}' = open
