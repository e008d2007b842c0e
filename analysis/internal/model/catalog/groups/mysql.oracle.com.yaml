group: mysql.oracle.com
sources:
  - https://github.com/mysql/mysql-operator/tree/trunk/mysqloperator/controller/innodbcluster
kinds:
  InnoDBCluster:
    holdsData: true
    makes:
      - {kind: Service, name: ["{metadata.name}", "{metadata.name}-instances"]}
      - {kind: Secret, name: ["{metadata.name}-privsecrets", "{metadata.name}-router"]}
    references:
      - {at: spec.secretName, to: Secret, blocking: true}
      - {at: spec.datadirVolumeClaimTemplate.storageClassName, to: StorageClass.storage.k8s.io, blocking: true}
    formats: {"spec.backupSchedules[].schedule": cron}
---
- finds: Service `orders`
  change: |2
     apiVersion: mysql.oracle.com/v2
     kind: InnoDBCluster
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {instances: 3}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata: {name: shop}
     spec: {defaultBackend: {service: {name: orders, port: {number: 80}}}}
