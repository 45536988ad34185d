# Made from deploy/crds/workfloweventbindings.yaml by `npm run manifests`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workfloweventbindings.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names:
    kind: WorkflowEventBinding
    plural: workfloweventbindings
    singular: workfloweventbinding
    shortNames: [wfeb]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Template, type: string, jsonPath: .spec.submit.workflowTemplateRef.name }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: Starts a workflow when a matching event is posted.
          type: object
          required: [spec]
          properties:
            spec: { type: object, x-kubernetes-map-type: atomic, x-kubernetes-preserve-unknown-fields: true }
