apiVersion: v2
name: headway
description: A dashboard and controller that runs Argo Workflows manifests unchanged.
type: application
# The release workflow sets both to the package's version.
version: 0.0.0
appVersion: dev
kubeVersion: ">=1.28.0-0"
