group: snapshot.storage.k8s.io
sources:
  - TODO
kinds:
  "*": {passive: true}
  VolumeSnapshotClass, VolumeSnapshotContent: {scope: Cluster}
