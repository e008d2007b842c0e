group: mongodbcommunity.mongodb.com
sources:
  - TODO
kinds:
  MongoDBCommunity: {holdsData: true}
