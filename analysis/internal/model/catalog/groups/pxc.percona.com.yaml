group: pxc.percona.com
sources:
  - TODO
kinds:
  PerconaXtraDBCluster: {holdsData: true}
