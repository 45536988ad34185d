apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: inner-dag-output-unresolvable-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: inner
            template: inner
          - name: after
            template: ok
            depends: inner
    - name: inner
      outputs:
        parameters:
          - name: word
            valueFrom:
              parameter: "{{tasks.never.outputs.parameters.word}}"
      dag:
        tasks:
          - name: always
            template: ok
          - name: never
            template: write
            depends: always
            when: 1 == 2
            arguments:
              parameters:
                - name: word
                  value: unused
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
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
