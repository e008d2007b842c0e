group: kyverno.io
sources:
  - TODO
kinds:
  "*": {passive: true}
  ClusterPolicy, ClusterCleanupPolicy: {scope: Cluster}
