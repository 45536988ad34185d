apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: depends-from-parameter-
  labels:
    case: depends-from-parameter
spec:
  entrypoint: main
  arguments:
    parameters:
      - name: after
        value: a
  templates:
    - name: main
      steps:
        - - name: x
            template: one
          - name: "y"
            template: two
    - name: one
      dag:
        tasks:
          - name: a
            template: ok
          - name: b
            template: ok
            depends: "{{workflow.parameters.after}}"
    - name: two
      dag:
        tasks:
          - name: a
            template: ok
          - name: c
            template: ok
            dependencies:
              - "{{workflow.parameters.after}}"
    - name: ok
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - "true"
