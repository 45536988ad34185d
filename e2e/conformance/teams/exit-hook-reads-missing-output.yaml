apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: { generateName: hook-output- }
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: lease
            template: lease
            hooks:
              exit:
                template: release
                arguments: { parameters: [{ name: id, value: "{{tasks.lease.outputs.parameters.id}}" }] }
    - name: lease
      outputs: { parameters: [{ name: id, valueFrom: { path: /tmp/id } }] }
      container: { image: busybox, command: [sh, -c, "exit 4"] }
    - name: release
      inputs: { parameters: [{ name: id }] }
      container: { image: busybox, command: [echo, "releasing {{inputs.parameters.id}}"] }
