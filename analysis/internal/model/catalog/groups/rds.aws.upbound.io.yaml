group: rds.aws.upbound.io
sources:
  - TODO
kinds:
  Instance, Cluster:
    scope: Cluster
    holdsData: object.spec.?deletionPolicy.orValue('') != 'Orphan'
