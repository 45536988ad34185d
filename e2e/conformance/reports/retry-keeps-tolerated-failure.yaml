apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: retry-keeps-tolerated-failure-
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
          - name: tolerated
            template: bad
            continueOn:
              failed: true
          - name: middle
            template: ok
            dependencies:
              - tolerated
          - name: gate
            template: gate
            dependencies:
              - middle
    - name: bad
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
    - name: gate
      container:
        image: busybox
        command: [sh, -c]
        args:
          - test '{{workflow.parameters.gate}}' = open
