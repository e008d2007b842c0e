group: dragonflydb.io
sources:
  - https://github.com/dragonflydb/dragonfly-operator/blob/main/api/v1alpha1/dragonfly_types.go
  - https://github.com/dragonflydb/dragonfly-operator/blob/main/internal/resources/resources.go
kinds:
  Dragonfly:
    makes:
      - {kind: Service, name: "{spec.serviceSpec.name ?? metadata.name}"}
      - {kind: StatefulSet.apps, name: "{metadata.name}"}
    references:
      - {at: [spec.authentication.passwordFromSecret, spec.aclFromSecret], to: Secret, keys: key}
      - {at: spec.tlsSecretRef, to: Secret}
      - {at: spec.serviceAccountName, to: ServiceAccount}
      - {at: spec.snapshot.persistentVolumeClaimSpec.storageClassName, to: StorageClass.storage.k8s.io}
      - {at: spec.snapshot.existingPersistentVolumeClaimName, to: PersistentVolumeClaim}
---
- finds: Service `orders`
  change: |2
     apiVersion: dragonflydb.io/v1alpha1
     kind: Dragonfly
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {replicas: 2}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata: {name: shop}
     spec: {defaultBackend: {service: {name: orders, port: {number: 80}}}}
