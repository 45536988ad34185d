apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: approval-
  annotations:
    workflows.argoproj.io/title: Release that needs approval
    workflows.argoproj.io/description: The run builds, then waits for a person to say whether it may deploy.
    headway.dev/runs-anywhere: "true"
    headway.dev/accept: endless-wait:approve
spec:
  entrypoint: release
  templates:
    - name: release
      steps:
        - - name: build
            template: say
            arguments:
              parameters: [{ name: text, value: built }]
        - - name: approve
            template: approve
        - - name: deploy
            template: say
            when: "{{steps.approve.outputs.parameters.decision}} == deploy"
            arguments:
              parameters: [{ name: text, value: deployed }]

    - name: approve
      suspend: {}
      inputs:
        parameters:
          - name: decision
            default: deploy
            enum: [deploy, skip]
            description: Whether this build goes to production.
      outputs:
        parameters:
          - name: decision
            valueFrom:
              supplied: {}

    - name: say
      inputs:
        parameters:
          - name: text
      container:
        image: busybox
        command: [sh, -c, 'sleep 1; echo "{{inputs.parameters.text}}"']
