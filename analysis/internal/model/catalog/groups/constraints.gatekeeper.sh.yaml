group: constraints.gatekeeper.sh
sources:
  - https://open-policy-agent.github.io/gatekeeper/website/docs/howto
kinds:
  "*": {scope: Cluster, passive: true}
