apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: changes-mid-run
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - { name: work, template: work }
    - name: work
      container:
        image: busybox
        command: [sh, -c]
        args: [sleep 8]
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: template-changes-mid-run-
spec:
  workflowTemplateRef: { name: changes-mid-run }
