apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: skipped-step-output-no-default-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: optional
            template: write
            when: 1 == 2
            arguments:
              parameters:
                - name: word
                  value: real
        - - name: consume
            template: show
            arguments:
              parameters:
                - name: text
                  value: "{{steps.optional.outputs.parameters.word}}"
        - - name: after
            template: ok
    - name: write
      inputs:
        parameters:
          - name: word
      outputs:
        parameters:
          - name: word
            valueFrom:
              path: /tmp/{{workflow.name}}-{{inputs.parameters.word}}.txt
      container:
        image: busybox
        command: [sh, -c]
        args:
          - printf %s '{{inputs.parameters.word}}' > /tmp/{{workflow.name}}-{{inputs.parameters.word}}.txt
    - name: show
      inputs:
        parameters:
          - name: text
      container:
        image: busybox
        command: [sh, -c]
        args:
          - echo '{{inputs.parameters.text}}'
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
