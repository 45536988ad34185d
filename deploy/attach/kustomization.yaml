# Headway as a dashboard beside Argo, whose CRDs and controller must be installed.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argo
resources:
  - ../base
  - rights.yaml
  - progress-rights.yaml
patches:
  - target: { kind: Deployment, name: headway }
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --mode=attach}
