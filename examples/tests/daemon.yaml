apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: the-clients-wait-for-the-database }
spec:
  files: [../daemon.yaml]
  stubs:
    - { template: serve, duration: 30s }
    - { template: client, duration: 1m }
  expect:
    phase: Succeeded
    order: [database, migrate, test]
    elapsed: 2m30s
    steps:
      database: Succeeded
      test:
        inputs: { address: 10.0.0.1 }
---
apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: no-client-runs-without-the-database }
spec:
  files: [../daemon.yaml]
  stubs:
    - { template: serve, exitCode: 1 }
  expect:
    phase: Failed
    steps: { migrate: Omitted, test: Omitted }
