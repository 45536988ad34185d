apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: daemon-
  annotations:
    workflows.argoproj.io/title: Daemon beside the work
    workflows.argoproj.io/description: A service stays up while two steps run, and is then stopped.
    headway.dev/runs-anywhere: "true"
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - name: database
            template: serve
          - name: migrate
            depends: database
            template: client
            arguments:
              parameters: [{ name: address, value: "{{tasks.database.ip}}" }]
          - name: test
            depends: migrate
            template: client
            arguments:
              parameters: [{ name: address, value: "{{tasks.database.ip}}" }]

    - name: serve
      daemon: true
      script:
        image: busybox
        command: [sh]
        source: |
          trap 'echo "shutting down"; exit 0' TERM
          while true; do
            echo "serving"
            sleep 1
          done

    - name: client
      inputs:
        parameters:
          - name: address
      script:
        image: busybox
        command: [sh]
        source: |
          echo "the daemon is at {{inputs.parameters.address}}"
          sleep 4
