group: minio.min.io
sources:
  - https://github.com/minio/operator/tree/master/pkg/apis/minio.min.io/v2
kinds:
  # A tenant's claims stay when it goes.
  Tenant:
    makes:
      - {kind: Service, name: [minio, "{metadata.name}-console", "{metadata.name}-hl"]}
      - {kind: Secret, name: "{metadata.name}-tls", if: "object.spec.?requestAutoCert.orValue(true)"}
    references:
      - {at: [spec.configuration, "spec.externalCertSecret[]"], to: Secret}
      - {at: "spec.users[]", to: Secret, minor: true, otherwise: the user is not made}
      - {at: "spec.pools[].volumeClaimTemplate.spec.storageClassName", to: StorageClass.storage.k8s.io}
---
- finds: Service `orders-console`
  change: |2
     apiVersion: minio.min.io/v2
     kind: Tenant
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata: {name: shop}
     spec: {defaultBackend: {service: {name: orders-console, port: {number: 80}}}}
