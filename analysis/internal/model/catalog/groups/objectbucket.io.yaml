group: objectbucket.io
sources:
  - TODO
kinds:
  ObjectBucketClaim: {holdsData: true}
