group: kafka.strimzi.io
sources:
  - https://github.com/strimzi/strimzi-kafka-operator/tree/main/api/src/main/java/io/strimzi/api/kafka/model
kinds:
  Kafka:
    holdsData: true
    makes:
      - kind: Service
        name:
          - "{metadata.name}-kafka-bootstrap"
          - "{metadata.name}-kafka-brokers"
          - "{metadata.name}-kafka-{spec.kafka.listeners[].name}-bootstrap"
      - {kind: Service, name: "{metadata.name}-zookeeper-client", if: has(object.spec.zookeeper)}
      - kind: Secret
        name:
          - "{metadata.name}-cluster-ca-cert"
          - "{metadata.name}-clients-ca-cert"
          - "{metadata.name}-cluster-ca"
          - "{metadata.name}-clients-ca"
    references:
      - at: [spec.kafka|zookeeper.storage.class, "spec.kafka.storage.volumes[].class"]
        to: StorageClass.storage.k8s.io
      - at: spec.*.metricsConfig.valueFrom.configMapKeyRef
        to: ConfigMap
        keys: key
        minor: true
        otherwise: the operator stops updating it
  KafkaNodePool:
    holdsData: >-
      object.spec.storage.?deleteClaim.orValue(false) ||
      object.spec.storage.?volumes.orValue([]).exists(volume, volume.?deleteClaim.orValue(false))
    references:
      - {at: metadata.labels.strimzi\.io/cluster, to: Kafka, otherwise: its nodes never start}
      - {at: [spec.storage.class, "spec.storage.volumes[].class"], to: StorageClass.storage.k8s.io}
  KafkaTopic, KafkaUser:
    passive: true
    references:
      - {at: metadata.labels.strimzi\.io/cluster, to: Kafka, namespace: "*", minor: true, otherwise: it is ignored}
  KafkaTopic:
    holdsData: object.metadata.?annotations[?'strimzi.io/managed'].orValue('') != 'false'
  KafkaUser:
    makes:
      - {kind: Secret, name: "{metadata.name}"}
  KafkaConnect:
    makes:
      - {kind: Service, name: "{metadata.name}-connect-api"}
  KafkaConnector:
    passive: true
    references:
      - {at: metadata.labels.strimzi\.io/cluster, to: KafkaConnect, minor: true, otherwise: it never runs}
  KafkaBridge:
    makes:
      - {kind: Service, name: "{metadata.name}-bridge-service"}
---
- finds: Kafka `orders` is gone
  change: |2
     apiVersion: kafka.strimzi.io/v1beta2
     kind: Kafka
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {}
     ---
     apiVersion: kafka.strimzi.io/v1beta2
     kind: KafkaUser
     metadata: {name: shop, labels: {strimzi.io/cluster: orders}}
     spec: {}
