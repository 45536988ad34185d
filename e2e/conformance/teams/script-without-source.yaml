apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: script-without-source-
  labels:
    case: script-without-source
spec:
  entrypoint: main
  templates:
    - name: main
      script:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - "true"
