apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: workflow-patch-reads-input-
  labels:
    case: workflow-patch-reads-input
spec:
  entrypoint: main
  podSpecPatch: '{"containers":[{"name":"main","env":[{"name":"D","value":"{{inputs.parameters.d}}"}]}]}'
  templates:
    - name: main
      steps:
        - - name: u
            template: use
            arguments:
              parameters:
                - name: d
                  value: x
        - - name: o
            template: ok
    - name: use
      inputs:
        parameters:
          - name: d
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - test $D = x
    - name: ok
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - "true"
