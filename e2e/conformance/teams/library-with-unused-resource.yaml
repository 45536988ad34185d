apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: { name: lib2 }
spec:
  templates:
    - { name: say, container: { image: busybox, command: [echo, hi] } }
    - name: make-claim
      resource: { action: create, manifest: "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: x-}}" }
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: { generateName: uses-say- }
spec:
  entrypoint: main
  templates:
    - { name: main, steps: [[{ name: a, templateRef: { name: lib2, template: say } }]] }
