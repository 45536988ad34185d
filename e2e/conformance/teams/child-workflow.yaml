apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: { generateName: parent- }
spec:
  entrypoint: main
  templates:
    - name: main
      resource:
        action: create
        successCondition: status.phase == Succeeded
        manifest: |
          apiVersion: argoproj.io/v1alpha1
          kind: Workflow
          metadata: {generateName: child-}
          spec: {entrypoint: m, templates: [{name: m, suspend: {duration: "0"}}]}
