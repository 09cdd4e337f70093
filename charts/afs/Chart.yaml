apiVersion: v2
name: afs
description: Face swapping as a simple arithmetic operation, on Ray Serve. Needs KubeRay 1.7.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
