group: policy
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/policy-resources/
kinds:
  PodSecurityPolicy: {scope: Cluster}
  PodDisruptionBudget:
    selects: {at: spec.selector, otherwise: it protects nothing}
