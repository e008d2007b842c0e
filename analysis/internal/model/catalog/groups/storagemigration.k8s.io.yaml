group: storagemigration.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
kinds:
  StorageVersionMigration: {scope: Cluster}
