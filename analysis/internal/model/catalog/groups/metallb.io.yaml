group: metallb.io
sources:
  - https://github.com/metallb/metallb/tree/main/config/crd/bases
  - https://github.com/metallb/metallb/blob/main/internal/config/config.go
kinds:
  "*": {passive: true}
  BFDProfile, Community: {}
  IPAddressPool:
    keptInGit: true
    checks:
      - at: spec.addresses[]
        by: webhook
        rule: >-
          self.contains(':') ||
          self.matches(r'^((\d{1,3}\.){3}\d{1,3}/([12]?\d|3[0-2])|\s*(\d{1,3}\.){3}\d{1,3}\s*-\s*[\d.]{7,}\s*)$') &&
          self.findAll(r'\d+').all(n, int(n) < 256)
        says: is `{{ self }}`, and must be a CIDR or two whole addresses joined by `-`. One address takes `/32`
      - at: spec.addresses[]
        by: webhook
        rule: >-
          self.contains(':') || !self.contains('-') || cel.bind(n, self.findAll(r'\d+').map(part, int(part)),
            ((n[0] * 256 + n[1]) * 256 + n[2]) * 256 + n[3] <= ((n[4] * 256 + n[5]) * 256 + n[6]) * 256 + n[7])
        says: is `{{ self }}`, which ends before it starts
    fields:
      v1beta1: |
        spec!:
          addresses!: [string]
          autoAssign avoidBuggyIPs: boolean
          serviceAllocation:
            namespaceSelectors serviceSelectors: [LabelSelector]
            namespaces: [string]
            priority: integer
  L2Advertisement, BGPAdvertisement:
    references:
      - {at: "spec.ipAddressPools[]", to: IPAddressPool, otherwise: it announces none of that pool's addresses}
  L2Advertisement:
    fields:
      v1beta1: |
        spec:
          interfaces ipAddressPools: [string]
          ipAddressPoolSelectors nodeSelectors serviceSelectors: [LabelSelector]
          preferredNodeSelectors: [any]
  BGPAdvertisement:
    references:
      - {at: "spec.peers[]", to: BGPPeer, otherwise: that peer gets no routes}
  BGPPeer:
    references:
      - {at: spec.bfdProfile, to: BFDProfile, otherwise: MetalLB refuses its configuration}
      - {at: spec.passwordSecret, to: Secret, otherwise: MetalLB refuses its configuration}
extends:
  Service:
    references:
      - at: metadata.annotations.metallb\.io/address-pool|metallb\.universe\.tf/address-pool
        if: object.spec.type == 'LoadBalancer'
        to: IPAddressPool
        namespace: "*"
        otherwise: it gets no address
---
- finds: [must be a CIDR, ends before it starts, IPAddressPool `lan` is gone]
  change: |2
     apiVersion: metallb.io/v1beta1
     kind: IPAddressPool
     metadata: {name: public}
     spec:
       addresses:
         - 192.0.2.1-192.0.2.9
         - 192.0.2.16/28
    +    - 192.0.2.40
    +    - 192.0.2.90-192.0.2.80
     ---
     apiVersion: metallb.io/v1beta1
     kind: IPAddressPool
    -metadata: {name: lan}
    +metadata: {name: other}
     spec: {addresses: [10.0.0.0/24]}
     ---
     apiVersion: v1
     kind: Service
     metadata: {name: shop, annotations: {metallb.io/address-pool: lan}}
     spec: {type: LoadBalancer, ports: [{port: 80}]}
