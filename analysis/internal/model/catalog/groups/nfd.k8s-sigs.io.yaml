group: nfd.k8s-sigs.io
sources:
  - https://github.com/kubernetes-sigs/node-feature-discovery/tree/master/pkg/apis/nfd/nodefeaturerule
kinds:
  NodeFeature, NodeFeatureGroup: {passive: true}
  NodeFeatureRule:
    scope: Cluster
    passive: true
    checks:
      - at: spec.rules[].**.matchExpressions.*
        by: controller
        rule: >-
          cel.bind(count, self.?value.orValue([]).size(),
            self.op in ['In', 'NotIn', 'InRegexp'] ? count > 0 :
            self.op in ['Gt', 'Lt', 'Ge', 'Le'] ? count == 1 :
            self.op in ['GtLt', 'GeLe'] ? count == 2 : true)
        says: has the wrong number of values for `{{ self.op }}`, so the rule labels no node
---
- finds: the wrong number of values for `In`
  change: |2
     apiVersion: nfd.k8s-sigs.io/v1alpha1
     kind: NodeFeatureRule
     metadata: {name: gpu}
     spec:
       rules:
         - name: gpu
           matchFeatures:
    -        - {feature: pci.device, matchExpressions: {vendor: {op: In, value: ["8086"]}}}
    +        - {feature: pci.device, matchExpressions: {vendor: {op: In}}}
