group: ceph.rook.io
sources:
  - TODO
kinds:
  CephCluster, CephBlockPool, CephFilesystem, CephObjectStore: {holdsData: true}
