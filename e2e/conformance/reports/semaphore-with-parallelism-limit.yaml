apiVersion: v1
kind: ConfigMap
metadata:
  name: semaphore-with-parallelism-limit
data:
  slots: "2"
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: semaphore-with-parallelism-limit-
spec:
  entrypoint: main
  parallelism: 3
  templates:
    - name: main
      steps:
        - - name: use
            template: guarded
            withItems:
              - a
              - b
              - c
              - d
              - e
        - - name: done
            template: ok
    - name: guarded
      synchronization:
        semaphores:
          - configMapKeyRef:
              name: semaphore-with-parallelism-limit
              key: slots
      container:
        image: busybox
        command: [sh, -c]
        args:
          - sleep 1
    - name: ok
      container:
        image: busybox
        command: [sh, -c]
        args:
          - "true"
