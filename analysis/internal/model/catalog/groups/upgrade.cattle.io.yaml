group: upgrade.cattle.io
sources:
  - https://github.com/rancher/system-upgrade-controller/tree/master/pkg/apis
  - https://github.com/rancher/system-upgrade-controller/tree/master/pkg/upgrade/plan
kinds:
  Plan:
    references:
      - {at: spec.serviceAccountName, to: ServiceAccount, otherwise: no node is upgraded}
      - {at: "spec.secrets[]", to: Secret, otherwise: no node is upgraded}
    checks:
      - at: spec
        by: controller
        rule: has(self.version) || has(self.channel)
        says: has neither `version` nor `channel`, so no node is upgraded
    fields:
      v1: |
        spec:
          channel postCompleteDelay priorityClassName serviceAccountName version: string
          concurrency jobActiveDeadlineSecs: integer
          cordon exclusive: boolean
          drain imagePullSecrets prepare secrets upgrade! window: any
          nodeSelector: LabelSelector
          postCompleteLabels: labels
          tolerations: [Toleration]
---
- finds: neither `version` nor `channel`
  change: |2
     apiVersion: upgrade.cattle.io/v1
     kind: Plan
     metadata: {name: servers}
     spec:
       upgrade: {image: "upgrade:1.4"}
    -  version: v1.33.1
