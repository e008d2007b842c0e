group: storage.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
kinds:
  StorageClass, CSIDriver, CSINode, VolumeAttachment, VolumeAttributesClass: {scope: Cluster}
