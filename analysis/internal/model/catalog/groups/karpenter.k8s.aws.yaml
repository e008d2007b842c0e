group: karpenter.k8s.aws
sources:
  - https://github.com/aws/karpenter-provider-aws/blob/main/pkg/apis/v1/ec2nodeclass.go
  - https://github.com/datreeio/CRDs-catalog/tree/main/karpenter.k8s.aws
kinds:
  AWSNodeTemplate: {scope: Cluster, passive: true}
  EC2NodeClass:
    scope: Cluster
    passive: true
    checks:
      - at: spec
        by: definition
        rule: has(self.role) != has(self.instanceProfile)
        says: needs either `role` or `instanceProfile`
      - at: spec.amiSelectorTerms[].alias
        by: definition
        rule: "!parent.exists(k, k in ['id', 'tags', 'name', 'owner']) && object.spec.amiSelectorTerms.size() == 1"
        says: cannot be set together with another field or term
---
- finds: [needs either `role`, cannot be set together]
  change: |2
     apiVersion: karpenter.k8s.aws/v1
     kind: EC2NodeClass
     metadata: {name: general}
     spec:
       role: node
    +  instanceProfile: node
     ---
     apiVersion: karpenter.k8s.aws/v1
     kind: EC2NodeClass
     metadata: {name: batch}
     spec:
       role: node
       amiSelectorTerms:
         - alias: al2023@latest
    +    - name: custom
