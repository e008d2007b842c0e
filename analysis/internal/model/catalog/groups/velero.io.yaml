group: velero.io
sources:
  - https://github.com/vmware-tanzu/velero/tree/main/config/crd/v1/bases
  - https://github.com/vmware-tanzu/velero/blob/main/pkg/controller/schedule_controller.go
kinds:
  Schedule, Backup, BackupStorageLocation, VolumeSnapshotLocation: {passive: true}
  Restore: {scope: Namespaced}
  BackupStorageLocation, VolumeSnapshotLocation:
    references:
      - {at: spec.credential, to: Secret, keys: key, otherwise: nothing is backed up}
  BackupStorageLocation:
    fields:
      v1: |
        spec:
          accessMode: ReadOnly|ReadWrite
          backupSyncPeriod provider! validationFrequency: string
          config: labels
          credential: SecretKeySelector
          default: boolean
          objectStorage!: {bucket! caCert prefix: string, caCertRef: SecretKeySelector}
  Schedule:
    references:
      - {at: spec.template.storageLocation, to: BackupStorageLocation, otherwise: nothing is backed up}
      - {at: "spec.template.volumeSnapshotLocations[]", to: VolumeSnapshotLocation, otherwise: every backup fails}
      - at: spec.template.includedNamespaces[]
        to: Namespace
        except: ['*[*?[]*']
        minor: true
        otherwise: what was in it is not backed up
    formats: {spec.schedule: cron, spec.template.ttl|csiSnapshotTimeout|itemOperationTimeout: duration}
    checks:
      - at: spec.template.orLabelSelectors
        by: controller
        rule: self.size() == 0 || !has(parent.labelSelector)
        says: cannot be set together with `labelSelector`, so every backup fails
    fields:
      v1: |
        spec:
          paused skipImmediately useOwnerReferencesInBackup: boolean
          schedule!: string
          template!:
            csiSnapshotTimeout datamover itemOperationTimeout storageLocation ttl: string
            volumeGroupSnapshotLabelKey: string
            defaultVolumesToFsBackup defaultVolumesToRestic includeClusterResources: boolean
            snapshotMoveData snapshotVolumes: boolean
            excludedClusterScopedResources excludedNamespaceScopedResources excludedNamespaces: [string]
            excludedResources includedClusterScopedResources includedNamespaceScopedResources: [string]
            includedNamespaces includedResources volumeSnapshotLocations: [string]
            hooks metadata resourcePolicy uploaderConfig: any
            labelSelector: LabelSelector
            orLabelSelectors: [LabelSelector]
            orderedResources: labels
---
- finds: [BackupStorageLocation `main` is gone, cannot be set together]
  change: |2
     apiVersion: velero.io/v1
     kind: BackupStorageLocation
    -metadata: {name: main}
    +metadata: {name: remote}
     spec: {provider: aws, objectStorage: {bucket: backups}}
     ---
     apiVersion: velero.io/v1
     kind: Schedule
     metadata: {name: nightly}
     spec:
       schedule: 0 3 * * *
       template:
         storageLocation: main
         includedNamespaces: ["*"]
         labelSelector: {matchLabels: {app: shop}}
    +    orLabelSelectors: [{matchLabels: {app: search}}]
