group: ceph.rook.io
sources:
  - https://github.com/rook/rook/tree/master/pkg/operator/ceph
  - https://github.com/rook/rook/blob/master/pkg/apis/ceph.rook.io/v1/types.go
kinds:
  CephCluster, CephBlockPool: {holdsData: true}
  CephCluster:
    makes:
      - {kind: Service, name: [rook-ceph-mgr-dashboard, rook-ceph-mgr]}
      - {kind: Secret, name: [rook-ceph-dashboard-password, rook-ceph-mon, rook-csi-*]}
      - {kind: ConfigMap, name: rook-ceph-mon-endpoints}
    references:
      - at:
          - spec.mon.volumeClaimTemplate.spec.storageClassName
          - spec.storage.storageClassDeviceSets[].volumeClaimTemplates[].spec.storageClassName
        to: StorageClass.storage.k8s.io
  CephFilesystem:
    holdsData: >-
      !object.spec.?preserveFilesystemOnDelete.orValue(false) && !object.spec.?preservePoolsOnDelete.orValue(false)
  CephObjectStore:
    holdsData: "!object.spec.?preservePoolsOnDelete.orValue(false)"
    makes:
      - {kind: Service, name: "rook-ceph-rgw-{metadata.name}"}
  CephObjectStoreUser:
    passive: true
    makes:
      - {kind: Secret, name: "rook-ceph-object-user-{spec.store}-{metadata.name}"}
    references:
      - at: spec
        name: store
        namespace: clusterNamespace
        to: CephObjectStore
        minor: true
        otherwise: the user is not made
---
- finds: Service `rook-ceph-rgw-orders`
  change: |2
     apiVersion: ceph.rook.io/v1
     kind: CephObjectStore
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {gateway: {port: 80}}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata: {name: shop}
     spec: {defaultBackend: {service: {name: rook-ceph-rgw-orders, port: {number: 80}}}}
