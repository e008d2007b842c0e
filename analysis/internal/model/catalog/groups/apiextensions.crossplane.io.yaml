group: apiextensions.crossplane.io
sources:
  - https://github.com/crossplane/crossplane/tree/main/cluster/crds
kinds:
  "*": {scope: Cluster}
  EnvironmentConfig: {passive: true}
  Composition:
    references:
      - {at: "spec.pipeline[].functionRef", to: Function.pkg.crossplane.io, otherwise: nothing is composed with it}
    checks:
      - at: spec.compositeTypeRef
        by: definition
        rule: self == oldSelf
        says: cannot change. Another type or version needs a Composition with a new name
  CompositeResourceDefinition:
    checks:
      - at: metadata.name
        by: controller
        rule: self == object.spec.names.plural + '.' + object.spec.group
        says: must be `{{ object.spec.names.plural }}.{{ object.spec.group }}`, or no definition can be made of it
---
- finds: [cannot change, must be `queues.example.test`]
  change: |2
     apiVersion: apiextensions.crossplane.io/v1
     kind: Composition
     metadata: {name: queue}
    -spec: {compositeTypeRef: {apiVersion: example.test/v1, kind: Queue}}
    +spec: {compositeTypeRef: {apiVersion: example.test/v2, kind: Queue}}
    +---
    +apiVersion: apiextensions.crossplane.io/v2
    +kind: CompositeResourceDefinition
    +metadata: {name: queues}
    +spec: {group: example.test, names: {kind: Queue, plural: queues}}
