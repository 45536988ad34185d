apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: retry-after-finished-fanout-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: fan
            template: ok
            withItems:
              - a
              - b
          - name: middle
            template: ok
            depends: fan
          - name: tail
            template: slow
            depends: middle
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
    - name: slow
      container:
        image: busybox
        command: [sh, -c]
        args:
          - sleep 5
