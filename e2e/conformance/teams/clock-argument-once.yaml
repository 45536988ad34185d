apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: clock-argument-once-
  labels:
    case: clock-argument-once
spec:
  entrypoint: main
  arguments:
    parameters:
      - name: t
        value: "{{=sprig.date('20060102-150405', sprig.now())}}"
  templates:
    - name: main
      steps:
        - - name: a
            template: say
            arguments:
              parameters:
                - name: text
                  value: "{{workflow.parameters.t}}"
        - - name: s
            template: slow
        - - name: c
            template: equal
            arguments:
              parameters:
                - name: got
                  value: "{{steps.a.outputs.result}}"
                - name: want
                  value: "{{workflow.parameters.t}}"
    - name: slow
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - sleep 2
    - name: equal
      inputs:
        parameters:
          - name: got
          - name: want
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - 'echo "got: $GOT"; test "$GOT" = "$WANT"'
        env:
          - name: GOT
            value: "{{inputs.parameters.got}}"
          - name: WANT
            value: "{{inputs.parameters.want}}"
    - name: say
      inputs:
        parameters:
          - name: text
      outputs:
        parameters:
          - name: out
            valueFrom:
              path: /tmp/out
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - printf %s "$TEXT" | tee /tmp/out
        env:
          - name: TEXT
            value: "{{inputs.parameters.text}}"
