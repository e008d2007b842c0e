group: sql.cnrm.cloud.google.com
sources:
  - TODO
kinds:
  SQLInstance: {holdsData: true}
