group: karpenter.sh
sources:
  - https://github.com/kubernetes-sigs/karpenter/tree/main/pkg/apis/crds
kinds:
  NodePool, NodeClaim, NodeOverlay, Provisioner, Machine: {scope: Cluster, passive: true}
  NodePool:
    references:
      - {at: spec.template.spec.nodeClassRef, to: EC2NodeClass.karpenter.k8s.aws, or: [], otherwise: it starts no node}
    checks:
      - at: spec.disruption.budgets[]
        by: definition
        rule: has(self.schedule) == has(self.duration)
        says: needs both `schedule` and `duration`, or neither
      - at: [spec.disruption.consolidateAfter, spec.template.spec.expireAfter]
        by: definition
        rule: self.matches('^(([0-9]+[smh])+|Never)$')
        says: is `{{ self }}`, and must be `Never` or have the units `h`, `m` or `s`
      - at: spec.template.spec.requirements[]
        by: definition
        rule: self.operator != 'In' || self.?values.orValue([]).size() > 0
        says: has the operator `In`, and so needs `values`
    formats:
      spec.disruption.budgets[].schedule: cron
      spec.limits.*: quantity
---
- finds: [needs both, must be `Never`, needs `values`, so it starts no node]
  change: |2
     apiVersion: karpenter.k8s.aws/v1
     kind: EC2NodeClass
    -metadata: {name: general}
    +metadata: {name: other}
     ---
     apiVersion: karpenter.sh/v1
     kind: NodePool
     metadata: {name: general}
     spec:
    +  disruption: {budgets: [{nodes: "0", schedule: "@daily"}]}
       template:
         spec:
           nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: general}
    +      expireAfter: 30d
           requirements:
             - {key: kubernetes.io/os, operator: Exists}
    +        - {key: kubernetes.io/arch, operator: In}
