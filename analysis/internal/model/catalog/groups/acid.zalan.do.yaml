group: acid.zalan.do
sources:
  - TODO
kinds:
  postgresql: {holdsData: true}
