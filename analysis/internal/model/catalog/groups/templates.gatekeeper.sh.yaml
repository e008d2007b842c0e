group: templates.gatekeeper.sh
sources:
  - https://open-policy-agent.github.io/gatekeeper/website/docs/howto
kinds:
  ConstraintTemplate: {scope: Cluster, passive: true}
