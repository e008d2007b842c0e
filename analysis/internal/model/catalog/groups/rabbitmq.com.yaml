group: rabbitmq.com
sources:
  - https://github.com/rabbitmq/cluster-operator/tree/main/internal/resource
  - https://github.com/rabbitmq/messaging-topology-operator/tree/main/api/v1beta1
kinds:
  RabbitmqCluster:
    holdsData: true
    makes:
      - {kind: Service, name: ["{metadata.name}", "{metadata.name}-nodes"]}
      - {kind: Secret, name: ["{metadata.name}-default-user", "{metadata.name}-erlang-cookie"]}
      - {kind: StatefulSet.apps, name: "{metadata.name}-server"}
      - {kind: ServiceAccount, name: "{metadata.name}-server"}
    references:
      - {at: spec.persistence.storageClassName, to: StorageClass.storage.k8s.io, blocking: true}
      - {at: [spec.tls.secretName|caSecretName, spec.secretBackend.externalSecret], to: Secret}
  Queue, Exchange, Binding, Vhost, User, Permission, Policy, Federation, Shovel:
    passive: true
    references:
      - at: spec.rabbitmqClusterReference
        to: RabbitmqCluster
        namespace: namespace
        minor: true
        otherwise: it is never made
  Queue, Vhost:
    holdsData: object.spec.?deletionPolicy.orValue('') != 'retain'
  User:
    makes:
      - {kind: Secret, name: "{metadata.name}-user-credentials"}
    references:
      - {at: spec.importCredentialsSecret, to: Secret, minor: true, otherwise: the user is not made}
---
- finds: Secret `orders-default-user`
  change: |2
     apiVersion: rabbitmq.com/v1beta1
     kind: RabbitmqCluster
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - name: shop
           image: shop:1.4
           envFrom: [{secretRef: {name: orders-default-user}}]
