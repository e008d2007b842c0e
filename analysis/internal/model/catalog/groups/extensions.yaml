group: extensions
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
kinds:
  PodSecurityPolicy: {scope: Cluster}
  Deployment, DaemonSet, ReplicaSet:
    pods: {template: spec.template}
