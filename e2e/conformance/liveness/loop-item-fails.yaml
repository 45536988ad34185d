apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: loop-item-fails-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: each
            template: check-then-ship
            arguments:
              parameters: [{ name: part, value: "{{item}}" }]
            withItems: [bolt, nut, gear]
    - name: check-then-ship
      inputs:
        parameters: [{ name: part }]
      steps:
        - - name: check
            template: run
            arguments:
              parameters: [{ name: line, value: "test {{inputs.parameters.part}} != nut && sleep 3" }]
        - - name: ship
            template: run
            arguments:
              parameters: [{ name: line, value: "echo shipped {{inputs.parameters.part}}" }]
    - name: run
      inputs:
        parameters: [{ name: line }]
      container:
        image: busybox
        command: [sh, -c]
        args: ["{{inputs.parameters.line}}"]
