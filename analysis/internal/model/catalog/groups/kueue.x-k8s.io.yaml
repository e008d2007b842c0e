group: kueue.x-k8s.io
sources:
  - https://github.com/kubernetes-sigs/kueue/tree/main/config/components/crd/bases
kinds:
  "*": {passive: true}
  ClusterQueue, ResourceFlavor, Cohort, Topology, AdmissionCheck, WorkloadPriorityClass: {scope: Cluster}
  MultiKueueCluster, MultiKueueConfig, ProvisioningRequestConfig: {scope: Cluster}
  LocalQueue:
    references:
      - {at: spec.clusterQueue, to: ClusterQueue, otherwise: its jobs are never admitted}
    checks:
      - {at: spec.clusterQueue, by: definition, rule: self == oldSelf, says: cannot change once the queue exists}
  ClusterQueue:
    references:
      - {at: "spec.resourceGroups[].flavors[]", to: ResourceFlavor, otherwise: it admits no job}
    checks:
      - at: spec.resourceGroups[]
        by: webhook
        rule: self.flavors.all(flavor, sets.equivalent(flavor.resources.map(r, r.name), self.coveredResources))
        says: has a flavor whose resources differ from `coveredResources`
---
- finds: [cannot change once the queue exists, differ from `coveredResources`]
  change: |2
     apiVersion: kueue.x-k8s.io/v1beta1
     kind: LocalQueue
     metadata: {name: jobs}
    -spec: {clusterQueue: small}
    +spec: {clusterQueue: large}
    +---
    +apiVersion: kueue.x-k8s.io/v1beta1
    +kind: ClusterQueue
    +metadata: {name: large}
    +spec:
    +  resourceGroups:
    +    - coveredResources: [cpu, memory]
    +      flavors: [{name: plain, resources: [{name: cpu, nominalQuota: 8}]}]
