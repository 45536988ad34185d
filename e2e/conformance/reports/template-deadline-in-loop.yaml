apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: template-deadline-in-loop-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: slow
            template: limited
            withItems:
              - a
              - b
        - - name: after
            template: ok
    - name: limited
      activeDeadlineSeconds: "3"
      container:
        image: busybox
        command: [sh, -c]
        args:
          - sleep 300
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
