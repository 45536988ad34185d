apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: skipped-task-output-default-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: optional
            template: write
            when: 1 == 2
            arguments:
              parameters:
                - name: word
                  value: real
          - name: check
            template: equal
            depends: optional
            arguments:
              parameters:
                - name: got
                  value: "{{tasks.optional.outputs.parameters.word}}"
                - name: want
                  value: fallback
    - name: write
      inputs:
        parameters:
          - name: word
      outputs:
        parameters:
          - name: word
            valueFrom:
              path: /tmp/{{workflow.name}}-{{inputs.parameters.word}}.txt
              default: fallback
      container:
        image: busybox
        command: [sh, -c]
        args:
          - printf %s '{{inputs.parameters.word}}' > /tmp/{{workflow.name}}-{{inputs.parameters.word}}.txt
    - name: equal
      inputs:
        parameters:
          - name: got
          - name: want
      container:
        image: busybox
        command: [sh, -c]
        args:
          - 'echo "got: $GOT"; test "$GOT" = "$WANT"'
        env:
          - name: GOT
            value: "{{inputs.parameters.got}}"
          - name: WANT
            value: "{{inputs.parameters.want}}"
