group: apiextensions.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
kinds:
  CustomResourceDefinition: {scope: Cluster}
