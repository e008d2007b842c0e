group: mysql.oracle.com
sources:
  - TODO
kinds:
  InnoDBCluster: {holdsData: true}
