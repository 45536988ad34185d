# Made from deploy/crds/workflowtaskresults.yaml by `npm run manifests`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workflowtaskresults.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names:
    kind: WorkflowTaskResult
    plural: workflowtaskresults
    singular: workflowtaskresult
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Phase, type: string, jsonPath: .phase }
        - { name: Progress, type: string, jsonPath: .progress }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: A step's progress and outputs, as its pod reports them.
          type: object
          properties:
            phase: { type: string }
            message: { type: string }
            progress: { type: string }
            outputs: { type: object, x-kubernetes-map-type: atomic, x-kubernetes-preserve-unknown-fields: true }
