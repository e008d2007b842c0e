group: snapshot.storage.k8s.io
sources:
  - https://github.com/kubernetes-csi/external-snapshotter/tree/master/client/config/crd
kinds:
  "*": {passive: true}
  VolumeSnapshotClass, VolumeSnapshotContent: {scope: Cluster}
  VolumeSnapshotClass:
    fields:
      v1: |
        driver!: string
        deletionPolicy!: Delete|Retain
        parameters: labels
  VolumeSnapshot:
    references:
      - at: spec.source.persistentVolumeClaimName
        to: PersistentVolumeClaim
        minor: true
        otherwise: no new snapshot is taken
      - {at: spec.volumeSnapshotClassName, to: VolumeSnapshotClass, minor: true, otherwise: no new snapshot is taken}
    checks:
      - at: spec.source.*
        by: definition
        rule: self == oldSelf
        says: cannot change, so another source needs a snapshot with another name
    fields:
      v1: |
        spec!:
          volumeSnapshotClassName: string
          source!: {persistentVolumeClaimName volumeSnapshotContentName: string}
extends:
  PersistentVolumeClaim:
    references:
      - at: spec.dataSource|dataSourceRef
        to: VolumeSnapshot
        namespace: namespace
        if: self.kind == 'VolumeSnapshot'
        minor: true
        otherwise: a new claim is never filled
---
- finds: needs a snapshot with another name
  change: |2
     apiVersion: snapshot.storage.k8s.io/v1
     kind: VolumeSnapshot
     metadata: {name: before-upgrade}
    -spec: {source: {persistentVolumeClaimName: data}}
    +spec: {source: {persistentVolumeClaimName: files}}
