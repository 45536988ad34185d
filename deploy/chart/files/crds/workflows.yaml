# Made from deploy/crds/workflows.yaml by `npm run manifests`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workflows.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names:
    kind: Workflow
    plural: workflows
    singular: workflow
    shortNames: [wf]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Status, type: string, jsonPath: .status.phase }
        - { name: Progress, type: string, jsonPath: .status.progress }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
        - { name: Finished, type: date, jsonPath: .status.finishedAt }
        - { name: Message, type: string, jsonPath: .status.message }
        - { name: Template, type: string, jsonPath: .spec.workflowTemplateRef.name, priority: 1 }
        - { name: Shutdown, type: string, jsonPath: .spec.shutdown, priority: 1 }
        - { name: Suspended, type: boolean, jsonPath: .spec.suspend, priority: 1 }
      schema:
        openAPIV3Schema:
          description: One run of a workflow.
          type: object
          required: [spec]
          properties:
            spec: { type: object, x-kubernetes-map-type: atomic, x-kubernetes-preserve-unknown-fields: true }
            status: { type: object, x-kubernetes-map-type: atomic, x-kubernetes-preserve-unknown-fields: true }
