apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: task-name-from-parameter-
  labels:
    case: task-name-from-parameter
spec:
  entrypoint: main
  arguments:
    parameters:
      - name: env
        value: prod
  templates:
    - name: main
      steps:
        - - name: deploy-{{workflow.parameters.env}}
            template: ok
    - name: ok
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - "true"
