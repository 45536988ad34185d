apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: shards-are-processed-eight-at-a-time }
spec:
  files: [../fan-out.yaml]
  stubs:
    - { template: process, duration: 10m }
  expect:
    phase: Succeeded
    order: [split, process, merge]
    elapsed: 30m
---
apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: one-corrupt-shard-prevents-the-merge }
spec:
  files: [../fan-out.yaml]
  stubs:
    - { step: "process(17:17)", exitCode: 3 }
  expect:
    phase: Failed
    steps:
      "process(23:23)": Succeeded
      merge: Omitted
