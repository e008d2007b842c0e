group: user.openshift.io
sources:
  - https://github.com/openshift/api/blob/master/user/v1/types.go
kinds:
  User, Group, Identity, UserIdentityMapping: {scope: Cluster, passive: true}
