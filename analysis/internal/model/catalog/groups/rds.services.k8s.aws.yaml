group: rds.services.k8s.aws
sources:
  - https://github.com/aws-controllers-k8s/rds-controller/tree/main/apis/v1alpha1
kinds:
  DBSubnetGroup, DBParameterGroup, DBClusterParameterGroup: {passive: true}
  DBInstance, DBCluster:
    passive: true
    holdsData: object.metadata.?annotations[?'services.k8s.aws/deletion-policy'].orValue('') != 'retain'
    references:
      - at: spec.masterUserPassword
        to: Secret
        namespace: namespace
        keys: key
        minor: true
        otherwise: the database is not made or updated
      - at: spec.dbSubnetGroupRef.from
        to: DBSubnetGroup
        namespace: namespace
        minor: true
        otherwise: the database is not made or updated
      - at: spec.dbParameterGroupRef.from
        to: DBParameterGroup
        namespace: namespace
        minor: true
        otherwise: the database is not made or updated
---
- finds: DBSubnetGroup `private` is gone
  change: |2
     apiVersion: rds.services.k8s.aws/v1alpha1
     kind: DBSubnetGroup
    -metadata: {name: private}
    +metadata: {name: inner}
     ---
     apiVersion: rds.services.k8s.aws/v1alpha1
     kind: DBInstance
     metadata: {name: orders}
     spec: {dbSubnetGroupRef: {from: {name: private}}}
