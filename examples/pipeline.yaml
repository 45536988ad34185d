apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: pipeline-
  annotations:
    workflows.argoproj.io/title: Pipeline with live progress
    workflows.argoproj.io/description: A diamond of five tasks, each reporting how far it has come.
    headway.dev/runs-anywhere: "true"
spec:
  entrypoint: pipeline
  arguments:
    parameters:
      - name: region
        value: eu
        enum: [eu, us, apac]
        description: Whose orders to process.
  templates:
    - name: pipeline
      dag:
        tasks:
          - name: extract
            template: work
            arguments:
              parameters: [{ name: batches, value: "4" }]
          - name: clean
            depends: extract
            template: work
            arguments:
              parameters: [{ name: batches, value: "6" }]
          - name: enrich
            depends: extract
            template: work
            arguments:
              parameters: [{ name: batches, value: "10" }]
          - name: train
            depends: clean && enrich
            template: work
            arguments:
              parameters: [{ name: batches, value: "8" }]
          - name: publish
            depends: train
            template: work
            arguments:
              parameters: [{ name: batches, value: "2" }]

    - name: work
      inputs:
        parameters:
          - name: batches
      script:
        image: busybox
        command: [sh]
        source: |
          total={{inputs.parameters.batches}}
          batch=0
          while [ "$batch" -lt "$total" ]; do
            sleep 1
            batch=$((batch + 1))
            echo "{{workflow.parameters.region}}: batch $batch of $total done"
            # Each line written here moves the step's progress bar.
            echo "$batch/$total" >> "$ARGO_PROGRESS_FILE"
          done
