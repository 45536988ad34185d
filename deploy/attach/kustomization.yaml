# Headway as a dashboard beside Argo, whose CRDs and controller must be installed.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argo
resources:
  - ../base
  - deployment.yaml
  - rights.yaml
  # Optional: with it, progress shows as soon as a step reports it, and the doctor can see results that never came.
  - progress-rights.yaml
