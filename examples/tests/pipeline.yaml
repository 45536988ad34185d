apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: training-waits-for-the-slower-branch }
spec:
  files: [../pipeline.yaml]
  parameters: { region: apac }
  stubs:
    - { step: clean, duration: 1h }
    - { step: enrich, duration: 3h }
  expect:
    phase: Succeeded
    order: [extract, enrich, train, publish]
    elapsed: 3h
    steps:
      publish:
        inputs: { batches: 2 }
        source: { contains: "apac: batch" }
---
apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: nothing-is-published-from-unclean-data }
spec:
  files: [../pipeline.yaml]
  stubs:
    - { step: clean, exitCode: 1 }
  expect:
    phase: Failed
    steps: { enrich: Succeeded, train: Omitted, publish: Omitted }
