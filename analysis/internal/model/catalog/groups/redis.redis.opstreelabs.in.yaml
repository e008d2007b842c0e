group: redis.redis.opstreelabs.in
sources:
  - https://github.com/OT-CONTAINER-KIT/redis-operator/tree/main/internal/k8sutils
kinds:
  Redis, RedisReplication, RedisCluster:
    holdsData: >-
      object.spec.?storage.?volumeClaimTemplate.hasValue() && !object.spec.storage.?keepAfterDelete.orValue(false)
    references:
      - {at: spec.storage.volumeClaimTemplate.spec.storageClassName, to: StorageClass.storage.k8s.io}
  Redis, RedisReplication, RedisCluster, RedisSentinel:
    references:
      - {at: spec.kubernetesConfig.redisSecret, to: Secret, keys: key}
  Redis, RedisReplication:
    makes:
      - kind: Service
        name: ["{metadata.name}", "{metadata.name}-headless", "{metadata.name}-additional", "{metadata.name}-metrics"]
  RedisReplication:
    makes:
      - {kind: Service, name: ["{metadata.name}-master", "{metadata.name}-replica"]}
  RedisCluster:
    makes:
      - kind: Service
        name:
          - "{metadata.name}-leader"
          - "{metadata.name}-follower"
          - "{metadata.name}-master"
          - "{metadata.name}-leader-*"
          - "{metadata.name}-follower-*"
  RedisSentinel:
    makes:
      - {kind: Service, name: ["{metadata.name}-sentinel", "{metadata.name}-sentinel-*"]}
    references:
      - {at: spec.redisSentinelConfig.redisReplicationName, to: RedisReplication, otherwise: it watches nothing}
---
- finds: Service `orders`
  change: |2
     apiVersion: redis.redis.opstreelabs.in/v1beta2
     kind: Redis
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata: {name: shop}
     spec: {defaultBackend: {service: {name: orders, port: {number: 80}}}}
