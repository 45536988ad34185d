apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: week-of-creation-
  labels:
    case: week-of-creation
spec:
  entrypoint: main
  templates:
    - name: main
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - echo "{{workflow.creationTimestamp.U}}" | grep -E "^[0-9]+$"
