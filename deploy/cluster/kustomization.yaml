# Headway in place of Argo. It stands in Argo's namespace, so that both ask for the same Lease.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argo
resources:
  - ../base
  - deployment.yaml
  - rights.yaml
  # What a step's service account needs, as under Argo. Bind it in each namespace where workflows run.
  - step-rights.yaml
