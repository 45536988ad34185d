apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: { generateName: elapsed- }
spec:
  entrypoint: main
  hooks:
    late: { expression: "float(workflow.duration) > 3", template: notify }
  templates:
    - { name: main, container: { image: busybox, command: [sleep, "200"] } }
    - { name: notify, steps: [[{ name: tell, template: tell }]] }
    - { name: tell, container: { image: busybox, command: [echo, late] } }
