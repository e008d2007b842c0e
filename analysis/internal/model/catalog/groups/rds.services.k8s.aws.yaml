group: rds.services.k8s.aws
sources:
  - TODO
kinds:
  DBInstance, DBCluster: {holdsData: true}
