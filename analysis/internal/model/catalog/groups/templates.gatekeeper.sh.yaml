group: templates.gatekeeper.sh
sources:
  - TODO
kinds:
  ConstraintTemplate: {scope: Cluster}
