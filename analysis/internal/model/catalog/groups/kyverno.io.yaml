group: kyverno.io
sources:
  - https://github.com/kyverno/kyverno/tree/main/config/crds
kinds:
  "*": {passive: true}
  ClusterPolicy, ClusterCleanupPolicy, GlobalContextEntry: {scope: Cluster}
  Policy, CleanupPolicy, PolicyException: {}
