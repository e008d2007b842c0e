group: constraints.gatekeeper.sh
sources:
  - TODO
kinds:
  "*": {scope: Cluster}
