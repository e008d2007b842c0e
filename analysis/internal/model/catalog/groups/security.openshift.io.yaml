group: security.openshift.io
sources:
  - TODO
kinds:
  SecurityContextConstraints: {scope: Cluster}
