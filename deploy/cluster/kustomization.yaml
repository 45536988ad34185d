# Headway in place of Argo. It stands in Argo's namespace, so that both ask for the same Lease.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argo
resources:
  - ../base
  - rights.yaml
  - step-rights.yaml
patches:
  - target: { kind: Deployment, name: headway }
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --mode=cluster}
