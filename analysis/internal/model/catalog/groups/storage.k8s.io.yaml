group: storage.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/storage
kinds:
  StorageClass, CSIDriver, CSINode, VolumeAttachment, VolumeAttributesClass: {scope: Cluster}
