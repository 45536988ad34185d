# Made from deploy/crds/cronworkflows.yaml by `npm run manifests`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cronworkflows.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names:
    kind: CronWorkflow
    plural: cronworkflows
    singular: cronworkflow
    shortNames: [cwf, cronwf]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Schedules, type: string, jsonPath: .spec.schedules }
        - { name: Timezone, type: string, jsonPath: .spec.timezone }
        - { name: Suspended, type: boolean, jsonPath: .spec.suspend }
        - { name: Last run, type: date, jsonPath: .status.lastScheduledTime }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: A workflow that is started on a schedule.
          type: object
          required: [spec]
          properties:
            spec: { type: object, x-kubernetes-map-type: atomic, x-kubernetes-preserve-unknown-fields: true }
            status: { type: object, x-kubernetes-map-type: atomic, x-kubernetes-preserve-unknown-fields: true }
