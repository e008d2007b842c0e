group: postgres-operator.crunchydata.com
sources:
  - https://github.com/CrunchyData/postgres-operator/blob/main/internal/naming/names.go
  - https://github.com/CrunchyData/postgres-operator/blob/main/internal/controller/postgrescluster/postgres.go
kinds:
  PostgresCluster:
    holdsData: true
    makes:
      - kind: Service
        name: ["{metadata.name}-primary", "{metadata.name}-replicas", "{metadata.name}-ha", "{metadata.name}-pods"]
      - {kind: Service, name: "{metadata.name}-pgbouncer", if: has(object.spec.proxy)}
      - kind: Secret
        name: "{metadata.name}-pguser-{spec.users[].name ?? metadata.name}"
        keys: >-
          ['host', 'port', 'user', 'password', 'verifier', 'dbname', 'uri', 'jdbc-uri',
            'pgbouncer-host', 'pgbouncer-port', 'pgbouncer-uri', 'pgbouncer-jdbc-uri']
      - {kind: Secret, name: ["{metadata.name}-cluster-cert", "{metadata.name}-replication-cert", pgo-root-cacert]}
    references:
      - at:
          - spec.instances[].dataVolumeClaimSpec|walVolumeClaimSpec.storageClassName
          - spec.backups.pgbackrest.repos[].volume.volumeClaimSpec.storageClassName
        to: StorageClass.storage.k8s.io
        blocking: true
      - {at: "spec.backups.pgbackrest.configuration[].secret", to: Secret, otherwise: nothing is backed up}
    formats: {"spec.backups.pgbackrest.repos[].schedules.*": cron}
---
- finds: Secret `orders-pguser-orders`
  change: |2
     apiVersion: postgres-operator.crunchydata.com/v1beta1
     kind: PostgresCluster
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {postgresVersion: 17}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - name: shop
           image: shop:1.4
           envFrom: [{secretRef: {name: orders-pguser-orders}}]
