apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: step-name-in-exit-handler-
  labels:
    case: step-name-in-exit-handler
spec:
  entrypoint: main
  onExit: use
  templates:
    - name: main
      steps:
        - - name: a
            template: use
            hooks:
              exit:
                template: use
    - name: use
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - echo "{{steps.name}}"
