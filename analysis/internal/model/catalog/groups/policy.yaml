group: policy
sources:
  - https://github.com/kubernetes/api/tree/master/policy
kinds:
  PodSecurityPolicy: {scope: Cluster}
  PodDisruptionBudget:
    selects: {at: spec.selector, otherwise: it protects nothing}
