apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: suspend-timeout-uses-default-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: approval
            template: approval
        - - name: check
            template: equal
            arguments:
              parameters:
                - name: got
                  value: "{{steps.approval.outputs.parameters.decision}}"
                - name: want
                  value: expired
    - name: approval
      suspend:
        duration: 2s
      outputs:
        parameters:
          - name: decision
            valueFrom:
              default: expired
              supplied: {}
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
