group: psmdb.percona.com
sources:
  - TODO
kinds:
  PerconaServerMongoDB: {holdsData: true}
