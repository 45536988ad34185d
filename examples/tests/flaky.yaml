apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: a-flaky-download-is-retried }
spec:
  files: [../flaky.yaml]
  stubs:
    - template: download
      attempts:
        - { exitCode: 1, duration: 10m }
        - { exitCode: 1, duration: 10m }
        - { duration: 1m }
  expect:
    phase: Succeeded
    # The three attempts, and backoffs of 2s and 4s.
    elapsed: 21m6s
    steps:
      download: { phase: Succeeded, attempts: 3 }
      report: Succeeded
---
apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: the-download-is-given-up-after-five-attempts }
spec:
  files: [../flaky.yaml]
  stubs:
    - { template: download, exitCode: 1 }
  expect:
    phase: Failed
    steps:
      download: { attempts: 5, message: No more retries left }
      report: NotRun
