apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: empty-loop-hides-later-failure-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: nothing
            template: ok
            withParam: "[]"
          - name: fan
            template: inner
            depends: nothing
            withItems:
              - only
          - name: last
            template: late-failure
            depends: nothing
    - name: inner
      dag:
        tasks:
          - name: inner-job
            template: ok
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
    - name: late-failure
      container:
        image: busybox
        command: [sh, -c]
        args:
          - sleep 3; exit 1
