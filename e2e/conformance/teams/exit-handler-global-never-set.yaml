apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: exit-handler-global-never-set-
  labels:
    case: exit-handler-global-never-set
spec:
  entrypoint: main
  onExit: bye
  templates:
    - name: main
      steps:
        - - name: b
            template: bad
        - - name: m
            template: make
    - name: make
      outputs:
        parameters:
          - name: o
            valueFrom:
              path: /tmp/o
            globalName: g
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - echo set > /tmp/o
    - name: bye
      steps:
        - - name: tidy
            template: tidy
    - name: tidy
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - echo "restoring {{workflow.outputs.parameters.g}}"
    - name: bad
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - exit 1
