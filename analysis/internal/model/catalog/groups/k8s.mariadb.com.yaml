group: k8s.mariadb.com
sources:
  - https://github.com/mariadb-operator/mariadb-operator/tree/main/api/v1alpha1
kinds:
  MariaDB:
    holdsData: true
    makes:
      - kind: Service
        name: ["{metadata.name}", "{metadata.name}-primary", "{metadata.name}-secondary", "{metadata.name}-internal"]
      - {kind: Service, name: "{metadata.name}-metrics", if: has(object.spec.metrics)}
      - {kind: Secret, name: "{metadata.name}-root", if: "!has(object.spec.rootPasswordSecretKeyRef)"}
      - {kind: Secret, name: "{metadata.name}-password", if: "!has(object.spec.passwordSecretKeyRef)"}
      - kind: Secret
        name: "{spec.rootPasswordSecretKeyRef.name}"
        if: object.spec.rootPasswordSecretKeyRef.?generate.orValue(false)
      - kind: Secret
        name: "{spec.passwordSecretKeyRef.name}"
        if: object.spec.passwordSecretKeyRef.?generate.orValue(false)
      - kind: Secret
        name: ["{spec.connection|primaryConnection|secondaryConnection.secretName}", "{metadata.name}-ca-bundle"]
      - {kind: StatefulSet.apps, name: "{metadata.name}"}
    references:
      - at: spec.rootPasswordSecretKeyRef|passwordSecretKeyRef
        to: Secret
        keys: key
        if: "!self.?generate.orValue(false)"
      - at: [spec.storage.storageClassName, spec.storage.volumeClaimTemplate.storageClassName]
        to: StorageClass.storage.k8s.io
    checks:
      - at: spec.storage.size
        by: webhook
        rule: quantity(self).compareTo(quantity(oldSelf)) >= 0
        says: goes down from `{{ oldSelf }}` to `{{ self }}`, and the operator lets no volume shrink
      - at: spec.storage.storageClassName
        by: webhook
        rule: self == oldSelf
        says: cannot change once the server exists
  Database:
    holdsData: object.spec.?cleanupPolicy.orValue('') != 'Skip'
  Database, User, Grant, Connection:
    passive: true
    references:
      - at: spec.mariaDbRef
        to: MariaDB
        or: [ExternalMariaDB]
        namespace: namespace
        minor: true
        otherwise: it is never made
  User, Connection:
    references:
      - {at: spec.passwordSecretKeyRef, to: Secret, keys: key, minor: true, otherwise: the user cannot log in}
  Connection:
    makes:
      - {kind: Secret, name: "{spec.secretName ?? metadata.name}"}
  ExternalMariaDB: {scope: Namespaced}
  Backup, PhysicalBackup:
    references:
      - at: spec.mariaDbRef
        to: MariaDB
        or: [ExternalMariaDB]
        namespace: namespace
        otherwise: nothing is backed up
    formats: {spec.schedule.cron: cron}
---
- finds: [lets no volume shrink, cannot change once the server exists]
  change: |2
     apiVersion: k8s.mariadb.com/v1alpha1
     kind: MariaDB
     metadata: {name: orders}
     spec:
       storage:
    -    size: 20Gi
    -    storageClassName: slow
    +    size: 10Gi
    +    storageClassName: fast
