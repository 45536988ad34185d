apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: terminate-after-daemon-dies-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - { name: monitor, template: monitor }
        - - { name: work, template: work }
    - name: monitor
      daemon: true
      retryStrategy: { limit: 3 }
      container:
        image: busybox
        command: [sh, -c]
        args: ["if [ {{retries}} = 0 ]; then sleep 5; exit 143; fi; sleep 300"]
    - name: work
      container:
        image: busybox
        command: [sh, -c]
        args: ["sleep 300"]
