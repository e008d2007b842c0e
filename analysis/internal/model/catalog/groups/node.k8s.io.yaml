group: node.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
kinds:
  RuntimeClass: {scope: Cluster}
