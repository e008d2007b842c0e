group: ""
sources:
  - https://github.com/kubernetes/api/tree/master/core
kinds:
  Namespace, Node, PersistentVolume, ComponentStatus: {scope: Cluster}
  ServiceAccount: {builtIn: [default]}
  ConfigMap: {builtIn: [kube-root-ca.crt]}
  ReplicationController:
    pods: {template: spec.template}
  # Every workload has the references of its pods.
  Pod:
    pods: {}
    references:
      - {at: "spec.initContainers|containers[].envFrom[].configMapRef", to: ConfigMap, blocking: true}
      - {at: "spec.initContainers|containers[].envFrom[].secretRef", to: Secret, blocking: true}
      - at: spec.initContainers|containers[].env[].valueFrom.configMapKeyRef
        to: ConfigMap
        keys: key
        blocking: true
      - {at: "spec.initContainers|containers[].env[].valueFrom.secretKeyRef", to: Secret, keys: key, blocking: true}
      - {at: "spec.volumes[].configMap", to: ConfigMap, keys: "items[].key", blocking: true, mounted: true}
      - {at: "spec.volumes[].secret", name: secretName, to: Secret, keys: "items[].key", blocking: true, mounted: true}
      - {at: "spec.volumes[].projected.sources[].configMap", to: ConfigMap, keys: "items[].key", blocking: true}
      - {at: "spec.volumes[].projected.sources[].secret", to: Secret, keys: "items[].key", blocking: true}
      - {at: "spec.volumes[].persistentVolumeClaim.claimName", to: PersistentVolumeClaim, blocking: true}
      - at: spec.volumes[].ephemeral.volumeClaimTemplate.spec.storageClassName
        to: StorageClass.storage.k8s.io
        blocking: true
      - {at: "spec.imagePullSecrets[]", to: Secret, otherwise: its next pod cannot pull its image}
      - {at: spec.serviceAccountName, to: ServiceAccount, blocking: true}
      - {at: spec.priorityClassName, to: PriorityClass.scheduling.k8s.io, blocking: true}
      - {at: spec.runtimeClassName, to: RuntimeClass.node.k8s.io, blocking: true}
      - at: spec.resourceClaims[].resourceClaimTemplateName
        to: ResourceClaimTemplate.resource.k8s.io
        blocking: true
  PersistentVolumeClaim:
    keptInGit: true
    references:
      - {at: spec.storageClassName, to: StorageClass.storage.k8s.io, blocking: true}
      - {at: spec.volumeName, to: PersistentVolume, except: [pvc-*], minor: true, otherwise: it stays unbound}
  Service:
    passive: true
    keptInGit: true
    builtIn: [kubernetes]
    selects: {at: spec.selector, plain: true, otherwise: it has no endpoints}
---
- finds: ConfigMap `settings` is gone
  change: |2
     apiVersion: v1
     kind: ConfigMap
    -metadata: {name: settings}
    +metadata: {name: options}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - {name: shop, image: "shop:1.4", envFrom: [{configMapRef: {name: settings}}]}
