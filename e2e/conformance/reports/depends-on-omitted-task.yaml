apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: depends-on-omitted-task-
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: build
            template: ok
          - name: repair
            template: ok
            depends: build.Failed
          - name: no-repair-needed
            template: ok
            depends: repair.Omitted
          - name: verify-repair
            template: ok
            depends: repair.Succeeded
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
