apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: retries-as-argument-
  labels:
    case: retries-as-argument
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: a
            template: a
            arguments:
              parameters:
                - name: "n"
                  value: "{{retries}}"
    - name: a
      inputs:
        parameters:
          - name: "n"
      retryStrategy:
        limit: 1
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - test "{{inputs.parameters.n}}" = 1
