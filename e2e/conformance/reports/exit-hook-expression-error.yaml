apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: exit-hook-expression-error-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: work
            template: ok
            hooks:
              exit:
                expression: asInt(steps.work.status) > 0
                template: ok
        - - name: after
            template: ok
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
