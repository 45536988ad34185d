apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: retry-expression-only-after-failur-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: recovers
            template: flaky
            arguments:
              parameters:
                - name: second
                  value: "0"
        - - name: gives-up
            template: flaky
            arguments:
              parameters:
                - name: second
                  value: "4"
    - name: flaky
      inputs:
        parameters:
          - name: second
      retryStrategy:
        limit: "4"
        expression: asInt(lastRetry.exitCode) != 4
      container:
        image: busybox
        command: [sh, -c]
        args:
          - |
            test '{{retries}}' = 0 && exit 3
            exit {{inputs.parameters.second}}
