group: security.openshift.io
sources:
  - https://github.com/openshift/api/blob/master/security/v1/types.go
kinds:
  SecurityContextConstraints, RangeAllocation: {scope: Cluster, passive: true}
