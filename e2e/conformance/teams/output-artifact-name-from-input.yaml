apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: output-artifact-name-from-input-
  labels:
    case: output-artifact-name-from-input
spec:
  entrypoint: main
  onExit: bye
  templates:
    - name: main
      steps:
        - - name: m
            template: make
            arguments:
              parameters:
                - name: v
                  value: red
    - name: make
      inputs:
        parameters:
          - name: v
      outputs:
        artifacts:
          - name: f-{{inputs.parameters.v}}
            path: /tmp/f
            globalName: g-{{inputs.parameters.v}}
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - echo {{inputs.parameters.v}} > /tmp/f
    - name: bye
      steps:
        - - name: read
            template: read
            arguments:
              artifacts:
                - name: f
                  from: "{{workflow.outputs.artifacts.g-red}}"
    - name: read
      inputs:
        artifacts:
          - name: f
            path: /tmp/f
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - grep red /tmp/f
