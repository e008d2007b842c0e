group: flowcontrol.apiserver.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/flowcontrol
kinds:
  FlowSchema, PriorityLevelConfiguration: {scope: Cluster}
