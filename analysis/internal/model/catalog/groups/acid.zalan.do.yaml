group: acid.zalan.do
sources:
  - https://github.com/zalando/postgres-operator/tree/master/pkg/cluster
kinds:
  postgresql:
    holdsData: true
    makes:
      - {kind: Service, name: ["{metadata.name}", "{metadata.name}-repl", "{metadata.name}-config"]}
      - {kind: Service, name: ["{metadata.name}-pooler", "{metadata.name}-pooler-repl"]}
      - kind: Secret
        name:
          - "{spec.users}.{metadata.name}.credentials.postgresql.acid.zalan.do"
          - postgres.{metadata.name}.credentials.postgresql.acid.zalan.do
          - standby.{metadata.name}.credentials.postgresql.acid.zalan.do
          - pooler.{metadata.name}.credentials.postgresql.acid.zalan.do
        keys: "['username', 'password']"
      # An underscore in a user's name becomes a dash, and a dot or a prepared database can name another namespace.
      - kind: Secret
        name: "*.{metadata.name}.credentials.postgresql.acid.zalan.do"
        namespace: "*"
        if: has(object.spec.preparedDatabases) || object.spec.?users.orValue({}).exists(u, u.matches('[_.]'))
      - {kind: StatefulSet.apps, name: "{metadata.name}"}
    references:
      - {at: spec.volume.storageClass, to: StorageClass.storage.k8s.io, blocking: true}
      - {at: spec.tls.secretName|caSecretName, to: Secret}
    formats: {spec.logicalBackupSchedule: cron, spec.volume.size: quantity}
---
- finds: Secret `shop.orders.credentials.postgresql.acid.zalan.do`
  change: |2
     apiVersion: acid.zalan.do/v1
     kind: postgresql
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {users: {shop: []}}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - name: shop
           image: shop:1.4
           envFrom: [{secretRef: {name: shop.orders.credentials.postgresql.acid.zalan.do}}]
