apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: untar-keeps-times-
  labels:
    case: untar-keeps-times
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: m
            template: make
        - - name: r
            template: read
            arguments:
              artifacts:
                - name: f
                  from: "{{steps.m.outputs.artifacts.f}}"
    - name: make
      outputs:
        artifacts:
          - name: f
            path: /tmp/d
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - mkdir /tmp/d; touch -t 202001021200 /tmp/d/a /tmp/d/b
    - name: read
      inputs:
        artifacts:
          - name: f
            path: /in
      container:
        image: busybox
        command:
          - sh
          - "-c"
        args:
          - test $(date -u -r /in/a +%F) = 2020-01-02
