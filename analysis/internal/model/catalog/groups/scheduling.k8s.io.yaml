group: scheduling.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/scheduling
kinds:
  PriorityClass: {scope: Cluster, builtIn: [system*]}
