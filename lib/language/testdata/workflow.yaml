# A valid workflow that uses most of the language. Tests break it in one way or another.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: report-
  labels: {team: data}
spec:
  entrypoint: main
  onExit: notify
  arguments:
    parameters:
      - {name: region, value: eu, enum: [eu, us]}
  templateDefaults:
    script: {image: alpine}
  hooks:
    running: {expression: workflow.status == "Running", template: pause}
  templates:
    - name: main
      dag:
        tasks:
          - name: fetch
            template: fetch
            arguments:
              parameters: [{name: source, value: "{{workflow.parameters.region}}"}]
          - name: shape
            template: stages
            depends: fetch
            withItems: [{size: 1}, {size: 2}]
            arguments:
              parameters: [{name: size, value: "{{item.size}}"}]
          - name: publish
            depends: shape.AnySucceeded
            template: fetch
            arguments:
              parameters: [{name: source, value: "{{tasks.fetch.outputs.parameters.rows}}"}]
    - name: stages
      inputs:
        parameters: [{name: size}]
      steps:
        - - name: first
            template: set
        - - name: second
            when: "{{steps.first.status}} == Succeeded"
            withSequence: {count: "2"}
            inline:
              http: {url: "http://localhost/{{inputs.parameters.size}}/{{item}}"}
    - name: fetch
      inputs:
        parameters: [{name: source}]
        artifacts: [{name: seed, path: /tmp/seed, raw: {data: seed}}]
      outputs:
        parameters: [{name: rows, globalName: rows, valueFrom: {path: /tmp/rows}}]
      retryStrategy: {limit: 2, retryPolicy: Always, backoff: {duration: 1s}}
      metrics:
        prometheus: [{name: fetches, help: Fetches, counter: {value: "1"}}]
      script:
        command: [sh]
        source: |
          echo {{pod.name}} {{.Untouched}}
          echo {{inputs.parameters.source}} {{=sprig.upper(workflow.name)}}
    - name: set
      containerSet:
        containers:
          - {name: prepare, image: alpine}
          - {name: main, image: alpine, dependencies: [prepare]}
    - name: pause
      suspend: {duration: "1"}
    - name: notify
      timeout: 1m
      container:
        image: alpine
        args: ["{{workflow.failures}}", "{{workflow.outputs.parameters.rows}}", "{{workflow.labels.team}}"]
