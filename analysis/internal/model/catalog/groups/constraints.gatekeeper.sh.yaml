group: constraints.gatekeeper.sh
sources:
  - https://github.com/open-policy-agent/frameworks/blob/master/constraint/pkg/client/crds/crds.go
kinds:
  "*": {scope: Cluster, passive: true}
