apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: loop-outputs-with-failed-attempts-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: fan
            template: write
            withItems:
              - ash
              - elm
              - oak
            arguments:
              parameters:
                - name: word
                  value: "{{item}}"
        - - name: check
            template: equal
            arguments:
              parameters:
                - name: got
                  value: "{{steps.fan.outputs.parameters.word}}"
                - name: want
                  value: '["ash","elm","oak"]'
    - name: write
      inputs:
        parameters:
          - name: word
      outputs:
        parameters:
          - name: word
            valueFrom:
              path: /tmp/{{workflow.name}}-{{inputs.parameters.word}}.txt
      retryStrategy:
        limit: "2"
      container:
        image: busybox
        command: [sh, -c]
        args:
          - |
            out=/tmp/{{workflow.name}}-{{inputs.parameters.word}}.txt
            if [ '{{inputs.parameters.word}}' = elm ] && [ '{{retries}}' = 0 ]; then
              printf stale > "$out"
              exit 1
            fi
            printf %s '{{inputs.parameters.word}}' > "$out"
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
