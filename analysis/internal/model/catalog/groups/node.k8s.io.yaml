group: node.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/node
kinds:
  RuntimeClass: {scope: Cluster}
