group: apps
sources:
  - https://github.com/kubernetes/api/tree/master/apps
kinds:
  Deployment:
    pods: {template: spec.template, labels: [pod-template-hash]}
  ReplicaSet:
    pods: {template: spec.template}
  DaemonSet:
    pods: {template: spec.template, labels: [controller-revision-hash, pod-template-generation]}
  Deployment, StatefulSet: {keptInGit: true}
  StatefulSet:
    pods:
      template: spec.template
      labels: [controller-revision-hash, statefulset.kubernetes.io/pod-name, apps.kubernetes.io/pod-index]
    references:
      - {at: "spec.volumeClaimTemplates[].spec.storageClassName", to: StorageClass.storage.k8s.io, blocking: true}
    makes:
      - kind: PersistentVolumeClaim
        name: ["{spec.volumeClaimTemplates[].metadata.name}-{metadata.name}-*"]
        outlives: true
---
- finds: though `data-shop-0` is
  change: |2
     apiVersion: apps/v1
     kind: StatefulSet
     metadata: {name: shop}
     spec:
       selector: {matchLabels: {app: shop}}
       template:
         metadata: {labels: {app: shop}}
         spec: {containers: [{name: shop, image: "shop:1.4"}]}
       volumeClaimTemplates:
         - metadata: {name: data}
           spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    +---
    +apiVersion: snapshot.storage.k8s.io/v1
    +kind: VolumeSnapshot
    +metadata: {name: shop}
    +spec: {source: {persistentVolumeClaimName: data-shop}}
