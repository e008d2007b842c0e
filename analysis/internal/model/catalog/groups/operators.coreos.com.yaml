group: operators.coreos.com
sources:
  - https://olm.operatorframework.io/docs/
kinds:
  OperatorGroup:
    passive: true
    checks:
      - at: metadata.name
        with: [OperatorGroup]
        rule: "!others.exists(o, o.metadata.namespace == object.metadata.namespace)"
        says: names a second OperatorGroup in its namespace, and OLM installs no operator where there are two
---
- finds: OLM installs no operator where there are two
  change: |2
     apiVersion: operators.coreos.com/v1
     kind: OperatorGroup
     metadata: {name: shop, namespace: shop}
    +---
    +apiVersion: operators.coreos.com/v1
    +kind: OperatorGroup
    +metadata: {name: search, namespace: shop}
