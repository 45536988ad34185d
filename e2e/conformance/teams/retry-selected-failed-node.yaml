apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: retry-selected-failed-node-
  labels:
    case: retry-selected-failed-node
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
          - name: b
            template: ok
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
