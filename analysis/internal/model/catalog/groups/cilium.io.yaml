group: cilium.io
sources:
  - https://github.com/cilium/cilium/blob/main/pkg/policy/api/rule_validation.go
  - https://github.com/cilium/cilium/tree/main/pkg/k8s/client/clientset/versioned/typed/cilium.io
  - https://github.com/datreeio/CRDs-catalog/tree/main/cilium.io
kinds:
  "*": {passive: true}
  CiliumClusterwideNetworkPolicy, CiliumLoadBalancerIPPool, CiliumL2AnnouncementPolicy: {scope: Cluster}
  CiliumBGPPeeringPolicy, CiliumBGPClusterConfig, CiliumBGPPeerConfig, CiliumBGPAdvertisement: {scope: Cluster}
  CiliumBGPNodeConfig, CiliumBGPNodeConfigOverride, CiliumCIDRGroup, CiliumEgressGatewayPolicy: {scope: Cluster}
  CiliumClusterwideEnvoyConfig, CiliumPodIPPool, CiliumNode, CiliumIdentity, CiliumEndpointSlice: {scope: Cluster}
  CiliumEnvoyConfig, CiliumLocalRedirectPolicy, CiliumNodeConfig, CiliumGatewayClassConfig, CiliumEndpoint: {}
  CiliumNetworkPolicy, CiliumClusterwideNetworkPolicy:
    references:
      - {at: "**.fromCIDRSet|toCIDRSet[].cidrGroupRef", to: CiliumCIDRGroup, otherwise: the rule matches no address}
    checks:
      - at: [spec, "specs[]"]
        by: definition
        rule: has(self.ingress) || has(self.ingressDeny) || has(self.egress) || has(self.egressDeny)
        says: has none of `ingress`, `ingressDeny`, `egress` and `egressDeny`, and Cilium asks for one
      - at: [spec, "specs[]"]
        by: definition
        rule: has(self.endpointSelector) != has(self.nodeSelector)
        says: needs either `endpointSelector` or `nodeSelector`
      - at: ["**.toFQDNs[]", "**.rules.dns[]"]
        by: definition
        rule: >-
          self.?matchName.orValue('a').matches('^[-a-zA-Z0-9_.]+$') &&
          self.?matchPattern.orValue('a').matches('^[-a-zA-Z0-9_.*]+$')
        says: must hold a bare DNS name, and only `matchPattern` can have a `*`
      - at: "**.toPorts[].ports[].protocol"
        by: definition
        rule: "!(self.upperAscii() in ['TCP', 'UDP', 'SCTP', 'ANY']) || self == self.upperAscii()"
        says: is `{{ self }}`, and must be in capitals
      - at: &rules "**.ingress|ingressDeny|egress|egressDeny[]"
        by: controller
        rule: >-
          self.filter(k, k.matches('^(from|to)(Endpoints|CIDR|Entities|Nodes|Groups|Services|FQDNs)') &&
            self[k].size() > 0).size() < 2
        says: names peers in more than one way, so Cilium refuses the whole policy. Each way needs a rule of its own
      - at: *rules
        by: controller
        rule: self.icmps.size() == 0 || self.toPorts.size() == 0
        says: has both `icmps` and `toPorts`, so Cilium refuses the whole policy
      - at: "**.toPorts[]"
        by: controller
        rule: self.rules.http.size() == 0 || self.ports.all(p, p.?protocol.orValue('ANY') == 'TCP')
        says: has HTTP rules on a port whose `protocol` is not `TCP`, so Cilium refuses the whole policy
    formats:
      "**.fromCIDR|toCIDR[]": cidr
      "**.fromCIDRSet|toCIDRSet[].cidr": cidr
      "**.fromCIDRSet|toCIDRSet[].except[]": cidr
    fields:
      v2: |
        spec: &rule
          description: string
          endpointSelector nodeSelector: LabelSelector
          enableDefaultDeny: {ingress egress: boolean}
          labels log: any
          ingress ingressDeny:
            - fromEndpoints fromNodes fromRequires: [LabelSelector]
              fromCIDR fromEntities: [string]
              fromCIDRSet: &ranges [{cidr cidrGroupRef: string, cidrGroupSelector: LabelSelector, except: [string]}]
              fromGroups icmps authentication: any
              toPorts: &ports
                - ports: [{port protocol: string, endPort: integer}]
                  rules listener serverNames originatingTLS terminatingTLS: any
          egress egressDeny:
            - toEndpoints toNodes toRequires: [LabelSelector]
              toCIDR toEntities: [string]
              toCIDRSet: *ranges
              toFQDNs: [{matchName matchPattern: string}]
              toGroups toServices icmps authentication: any
              toPorts: *ports
        specs: [*rule]
  CiliumBGPClusterConfig:
    references:
      - {at: "spec.bgpInstances[].peers[].peerConfigRef", to: CiliumBGPPeerConfig, otherwise: the peer gets no routes}
  CiliumBGPPeerConfig:
    references:
      - {at: spec.authSecretRef, to: Secret, namespace: "*", otherwise: the session has no password}
  CiliumCIDRGroup:
    formats: {"spec.externalCIDRs[]": cidr}
  CiliumEgressGatewayPolicy:
    formats: {"spec.destinationCIDRs|excludedCIDRs[]": cidr}
  CiliumL2AnnouncementPolicy:
    formats: {"spec.interfaces[]": regex}
    fields:
      v2alpha1: |
        spec: {externalIPs loadBalancerIPs: boolean, interfaces: [string], nodeSelector serviceSelector: LabelSelector}
  CiliumLoadBalancerIPPool:
    formats: {"spec.blocks|cidrs[].cidr": cidr}
    fields:
      v2, v2alpha1: |
        spec:
          blocks cidrs: [{cidr start stop: string}]
          allowFirstLastIPs: Yes|No
          disabled: boolean
          serviceSelector: LabelSelector
---
- finds: [has none of `ingress`, needs either, must hold a bare DNS name, must be in capitals]
  change: |2
     apiVersion: cilium.io/v2
     kind: CiliumNetworkPolicy
     metadata: {name: shop}
     spec:
       endpointSelector: {}
    -  ingress: [{fromEntities: [cluster]}]
     ---
     apiVersion: cilium.io/v2
     kind: CiliumNetworkPolicy
     metadata: {name: search}
     spec:
    -  endpointSelector: {}
       ingress: [{}]
     ---
     apiVersion: cilium.io/v2
     kind: CiliumNetworkPolicy
     metadata: {name: queue}
     spec:
       endpointSelector: {}
       egress:
    -    - toFQDNs: [{matchPattern: "*.example.test"}]
    +    - toFQDNs: [{matchName: "*.example.test"}]
    -      toPorts: [{ports: [{port: "53", protocol: UDP}]}]
    +      toPorts: [{ports: [{port: "53", protocol: udp}]}]
- finds: [names peers in more than one way, has both `icmps` and `toPorts`, is not `TCP`]
  change: |2
     apiVersion: cilium.io/v2
     kind: CiliumNetworkPolicy
     metadata: {name: shop}
     spec:
       endpointSelector: {}
       egress:
         - toEntities: [host]
    +      toCIDR: [10.0.0.0/8]
     ---
     apiVersion: cilium.io/v2
     kind: CiliumNetworkPolicy
     metadata: {name: search}
     spec:
       endpointSelector: {}
       egress:
         - toEntities: [host]
    +      icmps: [{fields: [{type: 8}]}]
    +      toPorts: [{ports: [{port: "80"}]}]
     ---
     apiVersion: cilium.io/v2
     kind: CiliumNetworkPolicy
     metadata: {name: queue}
     spec:
       endpointSelector: {}
       egress:
         - toEntities: [host]
    +      toPorts: [{ports: [{port: "80"}], rules: {http: [{method: GET}]}}]
