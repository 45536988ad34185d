apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: expression-yields-double-quotes-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: emit
            template: emit
        - - name: check
            template: equal
            arguments:
              parameters:
                - name: got
                  value: '{{=toJson([steps.emit.outputs.result, "two"])}}'
                - name: want
                  value: '["one","two"]'
    - name: emit
      container:
        image: busybox
        command: [sh, -c]
        args:
          - echo one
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
