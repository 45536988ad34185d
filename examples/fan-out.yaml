apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: fan-out-
  annotations:
    workflows.argoproj.io/title: Fan-out with one failure
    workflows.argoproj.io/description: One of 24 shards is corrupt. The run says which one, and why.
    headway.dev/runs-anywhere: "true"
spec:
  entrypoint: fan-out
  arguments:
    parameters:
      - name: corrupt
        value: "17"
        description: The shard that fails, from 0 to 23. With any other value the run succeeds.
  templates:
    - name: fan-out
      parallelism: 8
      dag:
        tasks:
          - name: split
            template: say
            arguments:
              parameters: [{ name: text, value: split into 24 shards }]
          - name: process
            depends: split
            template: process
            withSequence: { count: "24" }
            arguments:
              parameters: [{ name: shard, value: "{{item}}" }]
          - name: merge
            depends: process
            template: say
            arguments:
              parameters: [{ name: text, value: merged }]

    - name: process
      inputs:
        parameters:
          - name: shard
      script:
        image: busybox
        command: [sh]
        source: |
          shard={{inputs.parameters.shard}}
          echo "reading shard $shard"
          sleep $((shard % 2 + 1))
          if [ "$shard" = "{{workflow.parameters.corrupt}}" ]; then
            echo "shard $shard: checksum mismatch at row 4096" >&2
            exit 3
          fi
          echo "shard $shard is sound"

    - name: say
      inputs:
        parameters:
          - name: text
      container:
        image: busybox
        command: [sh, -c, 'echo "{{inputs.parameters.text}}"']
