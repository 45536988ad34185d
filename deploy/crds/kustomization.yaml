apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - clusterworkflowtemplates.yaml
  - cronworkflows.yaml
  - workflowchunks.yaml
  - workfloweventbindings.yaml
  - workflows.yaml
  - workflowtaskresults.yaml
  - workflowtemplates.yaml
