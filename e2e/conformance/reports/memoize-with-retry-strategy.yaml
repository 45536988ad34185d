apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: memoize-with-retry-strategy-
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: fill
            template: write
            arguments:
              parameters:
                - name: word
                  value: original
        - - name: reuse
            template: write
            arguments:
              parameters:
                - name: word
                  value: recomputed
        - - name: check
            template: equal
            arguments:
              parameters:
                - name: got
                  value: "{{steps.reuse.outputs.parameters.word}}"
                - name: want
                  value: original
    - name: write
      inputs:
        parameters:
          - name: word
      outputs:
        parameters:
          - name: word
            valueFrom:
              path: /tmp/{{workflow.name}}-{{inputs.parameters.word}}.txt
      retryStrategy:
        limit: "1"
      memoize:
        key: run-{{workflow.uid}}
        maxAge: 1h
        cache:
          configMap:
            name: memoize-with-retry-strategy
      container:
        image: busybox
        command: [sh, -c]
        args:
          - printf %s '{{inputs.parameters.word}}' > /tmp/{{workflow.name}}-{{inputs.parameters.word}}.txt
    - name: equal
      inputs:
        parameters:
          - name: got
          - name: want
      container:
        image: busybox
        command: [sh, -c]
        args:
          - 'echo "got: $GOT"; test "$GOT" = "$WANT"'
        env:
          - name: GOT
            value: "{{inputs.parameters.got}}"
          - name: WANT
            value: "{{inputs.parameters.want}}"
