group: postgresql.cnpg.io
sources:
  - https://cloudnative-pg.io/documentation/current/
kinds:
  ClusterImageCatalog: {scope: Cluster}
  Cluster:
    holdsData: true
    makes:
      - {kind: Service, name: ["{metadata.name}-rw", "{metadata.name}-ro", "{metadata.name}-r"]}
      - {kind: Secret, name: ["{metadata.name}-app", "{metadata.name}-superuser", "{metadata.name}-ca"]}
    checks:
      - at: spec.storage|walStorage.size
        by: webhook
        rule: quantity(self).compareTo(quantity(oldSelf)) >= 0
        says: goes down from `{{ oldSelf }}` to `{{ self }}`, and CloudNativePG lets no volume shrink
---
- finds: lets no volume shrink
  change: |2
     apiVersion: postgresql.cnpg.io/v1
     kind: Cluster
     metadata: {name: orders}
     spec:
       instances: 3
    -  storage: {size: 20Gi}
    +  storage: {size: 10Gi}
