group: templates.gatekeeper.sh
sources:
  - https://github.com/open-policy-agent/frameworks/tree/master/constraint/pkg/apis/templates/v1
kinds:
  ConstraintTemplate: {scope: Cluster, passive: true}
