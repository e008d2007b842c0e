group: psmdb.percona.com
sources:
  - https://github.com/percona/percona-server-mongodb-operator/tree/main/pkg/apis/psmdb/v1
kinds:
  PerconaServerMongoDB:
    holdsData: true
    makes:
      - kind: Service
        name: ["{metadata.name}-{spec.replsets[].name}", "{metadata.name}-mongos", "{metadata.name}-cfg"]
      - {kind: Secret, name: ["{spec.secrets.users}", "internal-{metadata.name}-users"]}
      - {kind: Secret, name: percona-server-mongodb-users, if: "!object.spec.?secrets.?users.hasValue()"}
      - {kind: Secret, name: ["{metadata.name}-ssl", "{metadata.name}-ssl-internal"]}
    references:
      - at:
          - spec.replsets[].volumeSpec.persistentVolumeClaim.storageClassName
          - spec.sharding.configsvrReplSet.volumeSpec.persistentVolumeClaim.storageClassName
        to: StorageClass.storage.k8s.io
      - {at: spec.backup.storages.*.s3|azure.credentialsSecret, to: Secret, otherwise: nothing is backed up}
---
- finds: Secret `internal-orders-users`
  change: |2
     apiVersion: psmdb.percona.com/v1
     kind: PerconaServerMongoDB
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {replsets: [{name: rs0}]}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - name: shop
           image: shop:1.4
           envFrom: [{secretRef: {name: internal-orders-users}}]
