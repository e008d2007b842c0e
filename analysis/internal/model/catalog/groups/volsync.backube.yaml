group: volsync.backube
sources:
  - https://volsync.readthedocs.io/en/stable/usage/
  - https://github.com/backube/volsync/tree/main/config/crd/bases
  - https://github.com/backube/volsync/tree/main/internal/controller/mover
kinds:
  ReplicationSource, ReplicationDestination:
    references:
      - at: spec.*.storageClassName|cacheStorageClassName
        to: StorageClass.storage.k8s.io
        # Without a copy of the volume, only the cache needs a class.
        if: >-
          object.kind == 'ReplicationSource' && (parent.?copyMethod.orValue('') in ['Snapshot', 'Clone'] ||
            self == parent.?cacheStorageClassName.orValue(''))
        otherwise: nothing is backed up
      - at: spec.*.volumeSnapshotClassName
        to: VolumeSnapshotClass.snapshot.storage.k8s.io
        if: parent.?copyMethod.orValue('') == 'Snapshot'
        otherwise: no snapshot is taken
      - {at: spec.*.moverServiceAccount, to: ServiceAccount, otherwise: nothing is copied}
      # Only a fork has Kopia.
      - {at: [spec.rclone.rcloneConfig, spec.restic|kopia.repository], to: Secret, otherwise: nothing is copied}
    formats: {spec.trigger.schedule: cron}
    checks:
      - at: spec
        by: controller
        rule: self.filter(k, k in ['restic', 'rclone', 'rsync', 'rsyncTLS', 'syncthing', 'kopia']).size() <= 1
        says: has more than one way to copy, so VolSync uses none
  ReplicationSource:
    references:
      - {at: spec.sourcePVC, to: PersistentVolumeClaim, otherwise: nothing is backed up}
    makes:
      - kind: Service
        name: ["volsync-{metadata.name}-data", "volsync-{metadata.name}-api"]
        if: has(object.spec.syncthing)
    checks:
      - at: spec.restic|rclone
        by: controller
        rule: has(self.copyMethod)
        says: has no `copyMethod`, so nothing is backed up
    fields:
      v1alpha1: |
        spec:
          external rsync syncthing: any
          paused: boolean
          sourcePVC: string
          rclone:
            accessModes: [string]
            capacity: quantity
            moverAffinity: Affinity
            moverPodLabels: labels
            moverResources: ResourceRequirements
            moverSecurityContext: PodSecurityContext
            moverServiceAccount rcloneConfig rcloneConfigSection rcloneDestPath storageClassName: string
            volumeSnapshotClassName: string
            moverVolumes: any
            copyMethod: Direct|None|Clone|Snapshot
            customCA: {configMapName key secretName: string}
          restic:
            accessModes cacheAccessModes: [string]
            cacheCapacity capacity: quantity
            cacheStorageClassName moverServiceAccount repository storageClassName unlock: string
            volumeSnapshotClassName: string
            moverAffinity: Affinity
            moverPodLabels: labels
            moverResources: ResourceRequirements
            moverSecurityContext: PodSecurityContext
            moverVolumes: any
            pruneIntervalDays: integer
            copyMethod: Direct|None|Clone|Snapshot
            customCA: {configMapName key secretName: string}
            retain: {daily hourly monthly weekly yearly: integer, last within: string}
          rsyncTLS:
            accessModes: [string]
            address keySecret moverServiceAccount storageClassName volumeSnapshotClassName: string
            capacity: quantity
            moverAffinity: Affinity
            moverPodLabels: labels
            moverResources: ResourceRequirements
            moverSecurityContext: PodSecurityContext
            moverVolumes: any
            port: integer
            copyMethod: Direct|None|Clone|Snapshot
          trigger: {manual schedule: string}
          kopia: any
  ReplicationDestination:
    references:
      - {at: spec.*.destinationPVC, to: PersistentVolumeClaim, minor: true, otherwise: nothing is restored}
    makes:
      - {kind: Service, name: "volsync-rsync-tls-dst-{metadata.name}", if: has(object.spec.rsyncTLS)}
      - {kind: Service, name: "volsync-rsync-dst-{metadata.name}", if: has(object.spec.rsync)}
      - {kind: Secret, name: "volsync-rsync-tls-{metadata.name}", if: has(object.spec.rsyncTLS)}
      - {kind: Secret, name: "volsync-rsync-dst-src-{metadata.name}", if: has(object.spec.rsync)}
      - {kind: PersistentVolumeClaim, name: ["volsync-{metadata.name}-dest", "volsync-{metadata.name}-dst"]}
    checks:
      - at: spec.restic|rclone|rsync|rsyncTLS
        by: controller
        rule: has(self.destinationPVC) || (has(self.capacity) && has(self.accessModes))
        says: needs `destinationPVC`, or else both `capacity` and `accessModes`, so nothing is restored
    fields:
      v1alpha1: |
        spec:
          external rsync: any
          paused: boolean
          rclone:
            accessModes: [string]
            capacity: quantity
            cleanupTempPVC: boolean
            customCA moverVolumes: any
            destinationPVC moverServiceAccount rcloneConfig rcloneConfigSection rcloneDestPath: string
            storageClassName volumeSnapshotClassName: string
            moverAffinity: Affinity
            moverPodLabels: labels
            moverResources: ResourceRequirements
            moverSecurityContext: PodSecurityContext
            copyMethod: Direct|None|Clone|Snapshot
          restic:
            accessModes cacheAccessModes: [string]
            cacheCapacity capacity: quantity
            cacheStorageClassName destinationPVC moverServiceAccount repository restoreAsOf: string
            storageClassName volumeSnapshotClassName: string
            cleanupCachePVC cleanupTempPVC enableFileDeletion: boolean
            customCA moverVolumes: any
            moverAffinity: Affinity
            moverPodLabels: labels
            moverResources: ResourceRequirements
            moverSecurityContext: PodSecurityContext
            previous: integer
            copyMethod: Direct|None|Clone|Snapshot
          rsyncTLS:
            accessModes: [string]
            capacity: quantity
            cleanupTempPVC: boolean
            destinationPVC keySecret moverServiceAccount serviceType storageClassName volumeMode: string
            volumeSnapshotClassName: string
            moverAffinity: Affinity
            moverPodLabels serviceAnnotations: labels
            moverResources: ResourceRequirements
            moverSecurityContext: PodSecurityContext
            moverVolumes: any
            copyMethod: Direct|None|Clone|Snapshot
          trigger: {manual schedule: string}
          kopia: any
extends:
  PersistentVolumeClaim:
    references:
      - at: spec.dataSourceRef
        to: ReplicationDestination
        if: self.kind == 'ReplicationDestination'
        # A claim that is bound already does not need it.
        minor: true
        otherwise: a new claim is never filled
---
- finds: [PersistentVolumeClaim `data` is gone, Secret `restic` is gone]
  change: |2
     apiVersion: v1
     kind: PersistentVolumeClaim
    -metadata: {name: data}
    +metadata: {name: files}
     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
     ---
     apiVersion: v1
     kind: Secret
    -metadata: {name: restic}
    +metadata: {name: backups}
     ---
     apiVersion: volsync.backube/v1alpha1
     kind: ReplicationSource
     metadata: {name: shop}
     spec:
       sourcePVC: data
       restic: {repository: restic, copyMethod: Direct}
- finds: [more than one way to copy, has no `copyMethod`, needs `destinationPVC`]
  change: |2
    +apiVersion: volsync.backube/v1alpha1
    +kind: ReplicationSource
    +metadata: {name: shop}
    +spec:
    +  restic: {}
    +  rclone: {copyMethod: Direct}
    +---
    +apiVersion: volsync.backube/v1alpha1
    +kind: ReplicationDestination
    +metadata: {name: shop}
    +spec: {restic: {copyMethod: Snapshot, capacity: 1Gi}}
