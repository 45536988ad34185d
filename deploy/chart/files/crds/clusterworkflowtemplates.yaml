# Made from deploy/crds/clusterworkflowtemplates.yaml by `npm run manifests`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterworkflowtemplates.argoproj.io
spec:
  group: argoproj.io
  scope: Cluster
  names:
    kind: ClusterWorkflowTemplate
    plural: clusterworkflowtemplates
    singular: clusterworkflowtemplate
    shortNames: [cwft, clusterwftmpl]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Entrypoint, type: string, jsonPath: .spec.entrypoint }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: Templates that the workflows of every namespace can refer to.
          type: object
          required: [spec]
          properties:
            spec: { type: object, x-kubernetes-map-type: atomic, x-kubernetes-preserve-unknown-fields: true }
