apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: flaky-
  annotations:
    workflows.argoproj.io/title: Flaky step, mended by a retry
    workflows.argoproj.io/description: A download fails twice, backs off, then works. Every attempt keeps its log.
    headway.dev/runs-anywhere: "true"
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: download
            template: download
        - - name: report
            template: report

    - name: download
      retryStrategy:
        limit: "4"
        backoff: { duration: 2s, factor: "2" }
      script:
        image: busybox
        command: [sh]
        source: |
          echo "connecting to the mirror"
          sleep 1
          if [ {{retries}} -lt 2 ]; then
            echo "connection reset by peer" >&2
            exit 1
          fi
          echo "downloaded"

    - name: report
      container:
        image: busybox
        command: [sh, -c, echo all done]
