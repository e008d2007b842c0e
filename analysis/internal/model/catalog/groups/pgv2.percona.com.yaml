group: pgv2.percona.com
sources:
  - TODO
kinds:
  PerconaPGCluster: {holdsData: true}
