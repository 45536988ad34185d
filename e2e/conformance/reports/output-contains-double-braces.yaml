apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: output-contains-double-braces-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: emit
            template: emit
        - - name: check
            template: braced
            when: "'{{steps.emit.outputs.result}}' != 'plain'"
            arguments:
              parameters:
                - name: text
                  value: "{{steps.emit.outputs.result}}"
    - name: emit
      container:
        image: busybox
        command: [sh, -c]
        args:
          - o='{'; c='}'; echo "$o${o}literal$c$c"
    - name: braced
      inputs:
        parameters:
          - name: text
      container:
        image: busybox
        command: [sh, -c]
        args:
          - o='{'; c='}'; test "$TEXT" = "$o${o}literal$c$c"
        env:
          - name: TEXT
            value: "{{inputs.parameters.text}}"
