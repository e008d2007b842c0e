group: cilium.io
sources:
  - https://docs.cilium.io/en/stable/security/policy/
kinds:
  "*": {passive: true}
  CiliumClusterwideNetworkPolicy, CiliumLoadBalancerIPPool, CiliumL2AnnouncementPolicy: {scope: Cluster}
  CiliumBGPPeeringPolicy, CiliumBGPClusterConfig, CiliumBGPPeerConfig, CiliumBGPAdvertisement: {scope: Cluster}
  CiliumNetworkPolicy, CiliumClusterwideNetworkPolicy:
    checks:
      - at: [spec, "specs[]"]
        by: definition
        rule: has(self.ingress) || has(self.ingressDeny) || has(self.egress) || has(self.egressDeny)
        says: has none of `ingress`, `ingressDeny`, `egress` and `egressDeny`, and Cilium asks for one
---
- finds: has none of `ingress`
  change: |2
     apiVersion: cilium.io/v2
     kind: CiliumNetworkPolicy
     metadata: {name: shop}
     spec:
       endpointSelector: {}
    -  ingress: [{fromEntities: [cluster]}]
