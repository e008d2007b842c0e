group: sql.cnrm.cloud.google.com
sources:
  - https://cloud.google.com/config-connector/docs/reference/annotations
  - https://cloud.google.com/config-connector/docs/reference/resource-docs/sql/sqldatabase
kinds:
  SQLInstance, SQLDatabase, SQLUser: {passive: true}
  SQLInstance, SQLDatabase:
    holdsData: >-
      object.metadata.?annotations[?'cnrm.cloud.google.com/deletion-policy'].orValue('') != 'abandon' &&
      object.?spec.?deletionPolicy.orValue('') != 'ABANDON'
  SQLDatabase, SQLUser:
    references:
      - {at: spec.instanceRef, to: SQLInstance, namespace: namespace, minor: true, otherwise: it is never made}
---
- finds: SQLInstance `orders` is gone
  change: |2
     apiVersion: sql.cnrm.cloud.google.com/v1beta1
     kind: SQLInstance
    -metadata: {name: orders}
    +metadata: {name: sales}
     ---
     apiVersion: sql.cnrm.cloud.google.com/v1beta1
     kind: SQLUser
     metadata: {name: shop}
     spec: {instanceRef: {name: orders}}
