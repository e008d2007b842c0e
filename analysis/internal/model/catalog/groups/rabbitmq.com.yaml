group: rabbitmq.com
sources:
  - TODO
kinds:
  RabbitmqCluster: {holdsData: true}
