group: resource.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
kinds:
  DeviceClass, DeviceTaintRule, ResourcePoolStatusRequest, ResourceSlice: {scope: Cluster}
  ResourceClaim, ResourceClaimTemplate: {keptInGit: true}
