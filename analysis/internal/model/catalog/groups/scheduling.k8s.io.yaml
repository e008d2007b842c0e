group: scheduling.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
kinds:
  PriorityClass: {scope: Cluster, builtIn: [system*]}
