group: gateway.envoyproxy.io
sources:
  - https://github.com/envoyproxy/gateway/tree/main/charts/gateway-helm/charts/crds/crds/generated
  - https://gateway.envoyproxy.io/docs/api/extension_types/
kinds:
  "*": {passive: true}
  EnvoyPatchPolicy: {}
  EnvoyProxy:
    passive: false
    makes:
      - {kind: Service, name: "{spec.provider.kubernetes.envoyService.name}", namespace: "*"}
  SecurityPolicy, BackendTrafficPolicy, ClientTrafficPolicy, EnvoyExtensionPolicy:
    references:
      - at: &targets [spec.targetRef, "spec.targetRefs[]"]
        to: Gateway.gateway.networking.k8s.io
        or: [HTTPRoute, GRPCRoute]
        minor: true
        otherwise: it applies to nothing
        checks:
          - rule: target.spec.listeners.exists(l, l.name == self.sectionName)
            says: names the listener `{{ self.sectionName }}`, which `{{ self.name }}` lacks, so it applies to nothing
    checks:
      - at: spec
        by: definition
        rule: >-
          has(self.targetRef) ? !has(self.targetRefs)
            : has(self.targetRefs) || self.?targetSelectors.orValue([]).size() > 0
        says: needs `targetRefs` or `targetSelectors`, and cannot have both `targetRef` and `targetRefs`
      - at: *targets
        by: definition
        rule: >-
          self.?group.orValue('') == 'gateway.networking.k8s.io' &&
          (object.kind != 'ClientTrafficPolicy' || !self.kind.endsWith('Route'))
        says: must name a kind of the group `gateway.networking.k8s.io`, and a ClientTrafficPolicy cannot name a route
  SecurityPolicy:
    references:
      - at: [spec.oidc.clientSecret|clientIDRef, spec.basicAuth.users, "spec.apiKeyAuth.credentialRefs[]"]
        to: Secret
        namespace: namespace
        otherwise: &failing its routes answer with 500
      - at: [spec.extAuth.grpc|http.backendRef, "spec.extAuth.grpc|http.backendRefs[]"]
        to: Service
        or: []
        namespace: namespace
        port: port
        otherwise: *failing
        checks:
          - with: [ReferenceGrant.gateway.networking.k8s.io]
            rule: >-
              target.metadata.namespace == object.metadata.namespace || !allSeen ||
              others.exists(g, g.metadata.namespace == target.metadata.namespace &&
                g.spec.from.exists(f, f.kind == object.kind && f['namespace'] == object.metadata.namespace) &&
                g.spec.to.exists(t, t.kind == target.kind && t.?name.orValue('') in ['', self.name]))
            says: >-
              names `{{ self.name }}` in the namespace `{{ target.metadata.namespace }}`, where no ReferenceGrant in
              git lets a SecurityPolicy of `{{ object.metadata.namespace }}` use it, so its routes answer with 500
    checks:
      - {at: spec.extAuth, by: definition, rule: has(self.grpc) != has(self.http), says: needs either `grpc` or `http`}
    fields:
      v1alpha1: |
        spec!:
          apiKeyAuth: {credentialRefs! extractFrom!: [any], forwardClientIDHeader: string, sanitize: boolean}
          authorization: {defaultAction: Allow|Deny, rules: [any]}
          basicAuth: {forwardUsernameHeader: string, users!: any}
          cors:
            allowCredentials: boolean
            allowHeaders allowMethods allowOrigins exposeHeaders: [string]
            maxAge: string
          csrf: {additionalOrigins: [string], shadowFraction: any}
          extAuth:
            bodyToExtAuth grpc http: any
            contextExtensions: [any]
            failOpen includeRouteMetadata recomputeRoute: boolean
            headersToExtAuth: [string]
            statusOnError: integer
            timeout: string
          jwt: {failOpen optional: boolean, providers!: [any]}
          mergeType: string
          oidc:
            clientID cookieDomain csrfTokenTTL defaultRefreshTokenTTL defaultTokenTTL logoutPath: string
            redirectURL: string
            clientIDRef clientSecret! cookieConfig cookieNames denyRedirect forwardIDToken provider!: any
            disableTokenEncryption forwardAccessToken passThroughAuthHeader refreshToken: boolean
            resources scopes: [string]
          targetRef: {group! kind! name! sectionName namespace: string}
          targetRefs: [{group! kind! name! sectionName: string}]
          targetSelectors: any
  BackendTrafficPolicy:
    fields:
      v1alpha1: |
        spec!:
          admissionControl bandwidthLimit circuitBreaker connection dns faultInjection healthCheck: any
          http2 loadBalancer proxyProtocol rateLimit requestBuffer retry targetRef targetSelectors: any
          tcpKeepalive telemetry timeout: any
          compression compressor httpUpgrade responseOverride targetRefs: [any]
          mergeType routingType: string
          useClientProtocol: boolean
  ClientTrafficPolicy:
    references:
      - at: spec.tls.clientValidation.caCertificateRefs[]
        to: Secret
        or: [ConfigMap]
        namespace: namespace
        otherwise: clients cannot be verified
    fields:
      v1alpha1: |
        spec!:
          clientIPDetection connection grpc headers healthCheck http1 http2 http3 path proxyProtocol: any
          targetRef targetSelectors tcpKeepalive timeout tls: any
          enableProxyProtocol: boolean
          scheme: Preserve|MatchBackend
          targetRefs: [any]
  HTTPRouteFilter:
    references:
      - {at: spec.directResponse.body.valueRef, to: ConfigMap, otherwise: *failing}
      - {at: spec.credentialInjection.credential.valueRef, to: Secret, namespace: namespace, otherwise: *failing}
    formats: {spec.urlRewrite.path.replaceRegexMatch.pattern: regex}
  Backend:
    references:
      - {at: "spec.tls.caCertificateRefs[]", to: ConfigMap, or: [Secret], otherwise: the backend is not reached}
extends:
  GatewayClass.gateway.networking.k8s.io, Gateway.gateway.networking.k8s.io:
    references:
      - at: [spec.parametersRef, spec.infrastructure.parametersRef]
        if: self.kind == 'EnvoyProxy'
        to: EnvoyProxy
        namespace: namespace
        otherwise: Envoy Gateway does not accept it
---
- finds: [names the listener `https`, lets a SecurityPolicy of `edge`, needs either `grpc`, cannot name a route]
  change: |2
     apiVersion: gateway.networking.k8s.io/v1
     kind: Gateway
     metadata: {name: edge, namespace: edge}
     spec: {gatewayClassName: envoy, listeners: [{name: http, port: 80, protocol: HTTP}]}
     ---
     apiVersion: v1
     kind: Service
     metadata: {name: login, namespace: shop}
     spec: {ports: [{port: 80}]}
    +---
    +apiVersion: gateway.envoyproxy.io/v1alpha1
    +kind: SecurityPolicy
    +metadata: {name: login, namespace: edge}
    +spec:
    +  targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: https}]
    +  extAuth: {http: {backendRefs: [{name: login, namespace: shop, port: 80}]}}
    +---
    +apiVersion: gateway.envoyproxy.io/v1alpha1
    +kind: SecurityPolicy
    +metadata: {name: empty}
    +spec:
    +  extAuth: {failOpen: true}
    +---
    +apiVersion: gateway.envoyproxy.io/v1alpha1
    +kind: ClientTrafficPolicy
    +metadata: {name: shop}
    +spec: {targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}]}
