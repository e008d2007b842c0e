group: longhorn.io
sources:
  - https://github.com/longhorn/charts/blob/master/charts/longhorn/templates/crds.yaml
kinds:
  Node, Setting, RecurringJob, BackupTarget, BackingImage: {scope: Namespaced}
  Volume: {holdsData: true}
  RecurringJob:
    formats: {spec.cron: cron}
  BackupTarget:
    references:
      - {at: spec.credentialSecret, to: Secret, otherwise: nothing is backed up}
---
- finds: Secret `backups` is gone
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: backups}
    +metadata: {name: storage}
     ---
     apiVersion: longhorn.io/v1beta2
     kind: BackupTarget
     metadata: {name: default}
     spec: {credentialSecret: backups}
