group: storagemigration.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/storagemigration
kinds:
  StorageVersionMigration: {scope: Cluster}
