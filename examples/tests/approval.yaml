apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: an-approved-build-is-deployed }
spec:
  files: [../approval.yaml]
  stubs:
    - step: approve
      duration: 36h
      parameters: { decision: deploy }
  expect:
    phase: Succeeded
    order: [build, approve, deploy]
    elapsed: 36h
    steps:
      deploy:
        command: { contains: echo "deployed" }
---
apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: a-build-can-be-held-back }
spec:
  files: [../approval.yaml]
  stubs:
    - step: approve
      parameters: { decision: skip }
  expect:
    phase: Succeeded
    steps: { deploy: Skipped }
---
apiVersion: headway.dev/v1
kind: WorkflowTest
metadata: { name: nobody-is-asked-about-a-broken-build }
spec:
  files: [../approval.yaml]
  stubs:
    - { step: build, exitCode: 2 }
  expect:
    phase: Failed
    steps: { approve: NotRun, deploy: NotRun }
