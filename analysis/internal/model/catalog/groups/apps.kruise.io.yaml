group: apps.kruise.io
sources:
  - https://github.com/openkruise/kruise/tree/master/config/crd/bases
kinds:
  SidecarSet, NodeImage, NodePodProbe, ResourceDistribution: {scope: Cluster}
  StatefulSet, DaemonSet, CloneSet:
    pods: {template: spec.template}
  StatefulSet, CloneSet:
    references:
      - {at: "spec.volumeClaimTemplates[].spec.storageClassName", to: StorageClass.storage.k8s.io, blocking: true}
  AdvancedCronJob:
    formats: {spec.schedule: cron}
---
- finds: StorageClass `fast` is gone
  change: |2
     apiVersion: storage.k8s.io/v1
     kind: StorageClass
    -metadata: {name: fast}
    +metadata: {name: quick}
     provisioner: disks.example.com
     ---
     apiVersion: apps.kruise.io/v1alpha1
     kind: CloneSet
     metadata: {name: shop}
     spec: {volumeClaimTemplates: [{spec: {storageClassName: fast}}]}
