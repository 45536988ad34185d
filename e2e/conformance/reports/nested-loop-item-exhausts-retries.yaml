apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: nested-loop-item-exhausts-retries-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: row
            template: row
            withItems:
              - a
              - b
            arguments:
              parameters:
                - name: row
                  value: "{{item}}"
          - name: summary
            template: ok
            depends: row
    - name: row
      inputs:
        parameters:
          - name: row
      dag:
        tasks:
          - name: cell
            template: cell
            withItems:
              - "{{inputs.parameters.row}}1"
              - "{{inputs.parameters.row}}2"
            arguments:
              parameters:
                - name: id
                  value: "{{item}}"
    - name: cell
      inputs:
        parameters:
          - name: id
      retryStrategy:
        limit: "1"
      container:
        image: busybox
        command: [sh, -c]
        args:
          - test '{{inputs.parameters.id}}' != b2
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
