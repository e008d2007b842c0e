group: clickhouse.altinity.com
sources:
  - https://github.com/Altinity/clickhouse-operator/tree/master/pkg/model/chi/namer
kinds:
  ClickHouseInstallationTemplate: {passive: true}
  ClickHouseInstallation:
    holdsData: true
    makes:
      - kind: Service
        name: ["clickhouse-{metadata.name}", "chi-{metadata.name}-*", "cluster-{metadata.name}-*"]
      - {kind: Service, name: "{spec.templates.serviceTemplates[].generateName}"}
    references:
      - {at: "spec.templates.volumeClaimTemplates[].spec.storageClassName", to: StorageClass.storage.k8s.io}
---
- finds: Service `clickhouse-orders`
  change: |2
     apiVersion: clickhouse.altinity.com/v1
     kind: ClickHouseInstallation
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata: {name: shop}
     spec: {defaultBackend: {service: {name: clickhouse-orders, port: {number: 80}}}}
