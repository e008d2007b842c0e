group: extensions
sources:
  - https://github.com/kubernetes/api/tree/master/extensions
kinds:
  PodSecurityPolicy: {scope: Cluster}
  Deployment, DaemonSet, ReplicaSet:
    pods: {template: spec.template}
