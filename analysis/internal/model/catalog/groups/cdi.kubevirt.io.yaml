group: cdi.kubevirt.io
sources:
  - https://github.com/kubevirt/containerized-data-importer/blob/main/pkg/apiserver/webhooks/datavolume-validate.go
kinds:
  CDI, CDIConfig, StorageProfile: {scope: Cluster}
  DataVolume:
    holdsData: true
    makes:
      - {kind: PersistentVolumeClaim, name: "{metadata.name}"}
    references:
      - {at: spec.pvc|storage.storageClassName, to: StorageClass.storage.k8s.io, blocking: true}
    checks:
      - at: spec
        by: webhook
        rule: has(self.pvc) != has(self.storage)
        says: needs either `pvc` or `storage`
      # An import in stages changes its checkpoints.
      - at: spec.source|sourceRef|pvc|storage
        by: webhook
        rule: self == oldSelf
        says: changes, and a DataVolume is fixed once it exists
---
- finds: [needs either `pvc` or `storage`, a DataVolume is fixed once it exists]
  change: |2
     apiVersion: cdi.kubevirt.io/v1beta1
     kind: DataVolume
     metadata: {name: disk}
     spec:
       source: {blank: {}}
    -  storage: {resources: {requests: {storage: 5Gi}}}
    +  storage: {resources: {requests: {storage: 9Gi}}}
    +---
    +apiVersion: cdi.kubevirt.io/v1beta1
    +kind: DataVolume
    +metadata: {name: scratch}
    +spec: {source: {blank: {}}}
