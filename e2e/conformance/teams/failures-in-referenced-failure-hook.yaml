apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: b-notify
spec:
  entrypoint: idle
  onExit: handler
  templates:
    - name: tell
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - echo "$F" | grep -q boom
        env:
          - name: F
            value: "{{workflow.failures}}"
    - name: handler
      steps:
        - - name: told
            template: tell
    - name: idle
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - "true"
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: failures-in-referenced-failure-hook-
  labels:
    case: failures-in-referenced-failure-hook
spec:
  entrypoint: main
  hooks:
    failed:
      templateRef:
        name: b-notify
        template: handler
      expression: workflow.status == "Failed"
  templates:
    - name: main
      steps:
        - - name: boom
            template: bad
    - name: bad
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - exit 1
