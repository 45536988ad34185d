apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: { generateName: default- }
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - { name: a, template: say, arguments: { parameters: [{ name: w, value: one }] } }
        - - { name: b, template: say, arguments: { parameters: [{ name: w, value: "{{steps.a.outputs.result}}" }] } }
    - name: say
      inputs: { parameters: [{ name: w, value: "{{steps.a.outputs.result}}" }] }
      script: { image: busybox, command: [sh], source: "echo {{inputs.parameters.w}}" }
