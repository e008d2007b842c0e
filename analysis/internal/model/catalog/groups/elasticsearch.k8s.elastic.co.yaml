group: elasticsearch.k8s.elastic.co
sources:
  - TODO
kinds:
  Elasticsearch: {holdsData: true}
