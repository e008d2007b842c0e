group: kafka.strimzi.io
sources:
  - TODO
kinds:
  Kafka, KafkaTopic: {holdsData: true}
