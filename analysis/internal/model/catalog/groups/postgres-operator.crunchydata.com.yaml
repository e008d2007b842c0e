group: postgres-operator.crunchydata.com
sources:
  - TODO
kinds:
  PostgresCluster: {holdsData: true}
