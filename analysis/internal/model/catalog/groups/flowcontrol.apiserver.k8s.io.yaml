group: flowcontrol.apiserver.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
kinds:
  FlowSchema, PriorityLevelConfiguration: {scope: Cluster}
