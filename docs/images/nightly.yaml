# The run in the README's screenshot: `npm run screenshots`.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: nightly-forecast-
spec:
  entrypoint: nightly
  onExit: notify
  arguments:
    parameters:
      - { name: region, value: eu, enum: [eu, us, apac], description: Whose orders to forecast. }
  templates:
    - name: nightly
      dag:
        tasks:
          - { name: fetch-orders, template: download }
          - { name: fetch-prices, template: flaky-download }
          - { name: fetch-weather, template: download }
          - name: clean-shard
            template: clean
            depends: fetch-orders
            withSequence: { count: "48" }
          - { name: build-features, template: features, depends: fetch-prices && fetch-weather }
          - { name: models, template: models, depends: clean-shard && build-features }
          - { name: sign-off, template: approval, depends: models }
    - name: models
      dag:
        tasks:
          - name: train-demand
            template: train
            arguments: { parameters: [{ name: epochs, value: "40" }] }
          - name: train-returns
            template: train
            arguments: { parameters: [{ name: epochs, value: "100" }] }
          - { name: train-pricing, template: train-on-gpu }
          - { name: train-churn, template: train-on-gpu }
    - name: download
      container: { image: busybox, command: [sh, -c, sleep 2] }
    - name: flaky-download
      retryStrategy: { limit: "3", backoff: { duration: 1s } }
      container: { image: busybox, command: [sh, -c, "sleep 1; test {{retries}} = 1"] }
    - name: clean
      container: { image: busybox, command: [sh, -c, sleep 0.2] }
    - name: features
      container: { image: busybox, command: [sh, -c, sleep 2] }
    - name: train
      inputs: { parameters: [{ name: epochs }] }
      script: &training
        image: busybox
        command: [sh]
        source: |
          epochs={{inputs.parameters.epochs}}
          echo "loading 1,204,311 orders for {{workflow.parameters.region}}"
          for epoch in $(seq "$epochs"); do
            sleep 0.5
            printf 'epoch %2d  loss \033[33m0.%03d\033[0m\n' "$epoch" $((4000 / (epoch + 4)))
            [ $((epoch % 10)) = 0 ] && printf '\033[32msaved\033[0m checkpoint-%d\n' "$epoch"
            echo "$epoch/$epochs" >> "$ARGO_PROGRESS_FILE"
          done
    - name: train-on-gpu
      synchronization: { mutexes: [{ name: gpu }] }
      inputs: { parameters: [{ name: epochs, value: "60" }] }
      script: *training
    - name: approval
      suspend: {}
    - name: notify
      container: { image: busybox, command: [echo, done] }
