apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: empty-loop-aggregate-reference-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: list
            template: empty-list
          - name: fan
            template: write
            depends: list
            withParam: "{{tasks.list.outputs.result}}"
            arguments:
              parameters:
                - name: word
                  value: "{{item}}"
          - name: check
            template: equal
            depends: fan
            arguments:
              parameters:
                - name: got
                  value: "{{tasks.fan.outputs.parameters}}"
                - name: want
                  value: "[]"
    - name: empty-list
      container:
        image: busybox
        command: [sh, -c]
        args:
          - echo '[]'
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
