apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: workflow-patch-expression-
  labels:
    case: workflow-patch-expression
spec:
  entrypoint: main
  podSpecPatch: |
    containers:
    - name: main
      env:
      - name: M
        value: "{{= sprig.int(retries) > 0 ? 'again' : 'first'}}"
  templates:
    - name: main
      steps:
        - - name: a
            template: a
        - - name: b
            template: ok
    - name: a
      retryStrategy:
        limit: 2
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - test $M = again
    - name: ok
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - "true"
