group: resource.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/resource
kinds:
  DeviceClass, DeviceTaintRule, ResourcePoolStatusRequest, ResourceSlice: {scope: Cluster}
  ResourceClaim, ResourceClaimTemplate: {keptInGit: true}
