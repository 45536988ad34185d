# Made from deploy/crds/workflowchunks.yaml by `npm run manifests`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workflowchunks.headway.dev
spec:
  group: headway.dev
  scope: Namespaced
  names:
    kind: WorkflowChunk
    plural: workflowchunks
    singular: workflowchunk
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Workflow, type: string, jsonPath: ".metadata.ownerReferences[0].name" }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: A part of a run that does not fit in its Workflow. Only Headway writes these.
          type: object
          required: [data]
          properties:
            data:
              description: Base64 of gzipped text. It never changes.
              type: string
