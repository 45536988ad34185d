# What both modes share. Apply ../cluster or ../attach, not this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - claim.yaml
  - service.yaml
  - service-account.yaml
configMapGenerator:
  - name: headway
    literals: ["config.yaml={}"]
