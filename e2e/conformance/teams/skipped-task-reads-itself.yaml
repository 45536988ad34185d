apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: { generateName: selfref- }
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: check
            template: ok
            when: "false"
            arguments: { artifacts: [{ name: unused, raw: { data: "{{tasks.check.outputs.result}}" } }] }
    - name: ok
      script: { image: busybox, command: [sh], source: "echo ok" }
