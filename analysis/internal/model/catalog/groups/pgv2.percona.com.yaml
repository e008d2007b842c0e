group: pgv2.percona.com
sources:
  - https://github.com/percona/percona-postgresql-operator/blob/main/internal/naming/names.go
kinds:
  PerconaPGCluster:
    holdsData: true
    makes:
      - kind: Service
        name: ["{metadata.name}-primary", "{metadata.name}-replicas", "{metadata.name}-ha", "{metadata.name}-pods"]
      - {kind: Service, name: "{metadata.name}-pgbouncer"}
      - kind: Secret
        name: ["{metadata.name}-pguser-{spec.users[].name ?? metadata.name}", "{spec.users[].secretName}"]
        keys: >-
          ['host', 'port', 'user', 'password', 'verifier', 'dbname', 'uri', 'jdbc-uri',
            'pgbouncer-host', 'pgbouncer-port', 'pgbouncer-uri', 'pgbouncer-jdbc-uri']
      - kind: Secret
        name: ["{metadata.name}-cluster-cert", "{metadata.name}-replication-cert", "{metadata.name}-cluster-ca-cert"]
    references:
      - at:
          - spec.instances[].dataVolumeClaimSpec|walVolumeClaimSpec.storageClassName
          - spec.backups.pgbackrest.repos[].volume.volumeClaimSpec.storageClassName
        to: StorageClass.storage.k8s.io
        blocking: true
      - {at: "spec.backups.pgbackrest.configuration[].secret", to: Secret, otherwise: nothing is backed up}
    formats: {"spec.backups.pgbackrest.repos[].schedules.*": cron}
---
- finds: Secret `orders-pguser-shop`
  change: |2
     apiVersion: pgv2.percona.com/v2
     kind: PerconaPGCluster
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {users: [{name: shop}]}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - name: shop
           image: shop:1.4
           envFrom: [{secretRef: {name: orders-pguser-shop}}]
