group: security.istio.io
sources:
  - https://github.com/istio/api/blob/master/kubernetes/customresourcedefinitions.gen.yaml
  - https://github.com/istio/istio/blob/master/pkg/config/validation/validation.go
kinds:
  "*": {passive: true}
  AuthorizationPolicy, RequestAuthentication:
    references:
      - {at: [spec.targetRef, "spec.targetRefs[]"], to: Service, or: [], minor: true, otherwise: it applies to nothing}
    checks:
      - at: spec.selector
        by: webhook
        rule: "!has(parent.targetRef) && parent.?targetRefs.orValue([]).size() == 0"
        says: cannot be set together with `targetRefs`
  AuthorizationPolicy:
    checks:
      - at: spec
        by: webhook
        rule: (self.?action.orValue('') == 'CUSTOM') == has(self.provider)
        says: must have a `provider` if its `action` is `CUSTOM`, and only then
      - at: spec.action
        by: webhook
        rule: self != 'DENY' || parent.?rules.orValue([]).size() > 0
        says: is `DENY`, which needs `rules`. One empty rule denies everything
      - at: spec.rules[].from|to[]
        by: webhook
        rule: self.exists(k, self[k].size() > 0)
        says: is empty, and must have a condition or be left out
      - at: spec.rules[].when[]
        by: webhook
        rule: self.?values.orValue([]).size() + self.?notValues.orValue([]).size() > 0
        says: needs `values` or `notValues`
      - at: spec.rules[].to[].operation.ports|notPorts[]
        by: webhook
        rule: self.matches('^[0-9]+$') && int(self) <= 65535
        says: is `{{ self }}`, and must be a port's number
      - at: spec.rules[].from[].source.ipBlocks|notIpBlocks|remoteIpBlocks|notRemoteIpBlocks[]
        by: webhook
        rule: self.contains(':') || isIP(self.split('/')[0]) && self.matches('^[0-9.]+(/([12]?[0-9]|3[0-2]))?$')
        says: is `{{ self }}`, which is no IP address or range
      - at: spec.rules[].from[].source.principals|notPrincipals[]
        by: controller
        rule: self.contains('*') || !self.startsWith('spiffe://') && self.contains('/')
        says: is `{{ self }}`, which fits no workload. A principal is written `cluster.local/ns/NAMESPACE/sa/ACCOUNT`
    fields:
      v1, v1beta1: |
        spec:
          action: ALLOW|DENY|AUDIT|CUSTOM
          provider: {name: string}
          rules:
            - from:
                - source:
                    ipBlocks namespaces notIpBlocks notNamespaces notPrincipals notRemoteIpBlocks: [string]
                    notRequestPrincipals notServiceAccounts notTrustDomains principals: [string]
                    remoteIpBlocks requestPrincipals serviceAccounts trustDomains: [string]
              to: [{operation: {hosts methods notHosts notMethods notPaths notPorts paths ports: [string]}}]
              when: [{key!: string, notValues values: [string]}]
          selector: {matchLabels: labels}
          targetRef: {group kind! name! namespace: string}
          targetRefs: [{group kind! name! namespace: string}]
  PeerAuthentication:
    checks:
      - at: spec.portLevelMtls
        by: webhook
        rule: self.size() == 0 || parent.?selector.?matchLabels.orValue({}).size() > 0
        says: needs a `selector`, since the ports are those of a workload
    fields:
      v1, v1beta1: |
        spec:
          mtls: {mode: UNSET|DISABLE|PERMISSIVE|STRICT}
          portLevelMtls: {"*": {mode: UNSET|DISABLE|PERMISSIVE|STRICT}}
          selector: {matchLabels: labels}
  RequestAuthentication:
    fields:
      v1, v1beta1: |
        spec:
          jwtRules:
            - audiences fromCookies fromParams spaceDelimitedClaims: [string]
              forwardOriginalToken: boolean
              fromHeaders outputClaimToHeaders: [any]
              issuer jwks jwks_uri jwksUri outputPayloadToHeader timeout: string
          selector: {matchLabels: labels}
          targetRef: {group kind! name! namespace: string}
          targetRefs: [{group kind! name! namespace: string}]
---
- finds: [needs a `selector`, which fits no workload]
  change: |2
     apiVersion: security.istio.io/v1
     kind: PeerAuthentication
     metadata: {name: shop}
     spec:
       mtls: {mode: STRICT}
    +  portLevelMtls: {"9090": {mode: PERMISSIVE}}
    +---
    +apiVersion: security.istio.io/v1
    +kind: AuthorizationPolicy
    +metadata: {name: closed}
    +spec:
    +  action: DENY
    +  provider: {name: login}
    +  selector: {matchLabels: {app: shop}}
    +  targetRefs: [{kind: Service, name: shop}]
    +---
    +apiVersion: security.istio.io/v1
    +kind: AuthorizationPolicy
    +metadata: {name: open}
    +spec:
    +  rules:
    +    - from: [{source: {}}]
    +    - from: [{source: {ipBlocks: [10.0.0.0/33]}}]
    +    - to: [{operation: {ports: [http]}}]
    +    - when: [{key: source.namespace}]
    +---
    +apiVersion: security.istio.io/v1
    +kind: AuthorizationPolicy
    +metadata: {name: search}
    +spec: {rules: [{from: [{source: {principals: [search]}}]}]}
