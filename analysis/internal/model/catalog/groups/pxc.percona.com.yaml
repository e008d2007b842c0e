group: pxc.percona.com
sources:
  - https://github.com/percona/percona-xtradb-cluster-operator/tree/main/pkg/apis/pxc/v1
kinds:
  PerconaXtraDBCluster:
    holdsData: true
    makes:
      - kind: Service
        name:
          - "{metadata.name}-haproxy"
          - "{metadata.name}-haproxy-replicas"
          - "{metadata.name}-proxysql"
          - "{metadata.name}-proxysql-unready"
          - "{metadata.name}-pxc"
          - "{metadata.name}-pxc-unready"
      - {kind: Secret, name: ["{spec.secretsName}", "{metadata.name}-secrets", "internal-{metadata.name}"]}
      - {kind: Secret, name: ["{metadata.name}-ssl", "{metadata.name}-ssl-internal"]}
    references:
      - {at: spec.pxc|proxysql.volumeSpec.persistentVolumeClaim.storageClassName, to: StorageClass.storage.k8s.io}
      - {at: spec.backup.storages.*.s3|azure.credentialsSecret, to: Secret, otherwise: nothing is backed up}
---
- finds: Secret `orders-secrets`
  change: |2
     apiVersion: pxc.percona.com/v1
     kind: PerconaXtraDBCluster
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {haproxy: {enabled: true}}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - name: shop
           image: shop:1.4
           envFrom: [{secretRef: {name: orders-secrets}}]
