group: gateway.networking.k8s.io
sources:
  - https://gateway-api.sigs.k8s.io/reference/spec/
  - https://github.com/kubernetes-sigs/gateway-api/tree/main/config/crd/experimental
kinds:
  "*": {passive: true}
  GatewayClass:
    scope: Cluster
    checks:
      - {at: spec.controllerName, by: definition, rule: self == oldSelf, says: "cannot change from `{{ oldSelf }}`"}
  Gateway:
    passive: false
    references:
      - {at: spec.gatewayClassName, to: GatewayClass}
    fields:
      v1, v1beta1: |
        spec!:
          addresses: [{type value: string}]
          allowedListeners tls: any
          defaultScope: All|None
          gatewayClassName!: string
          infrastructure: {annotations labels: labels, parametersRef: {group! kind! name!: string}}
          listeners!:
            - allowedRoutes:
                kinds: [{group kind!: string}]
                namespaces: {from: All|Selector|Same, selector: LabelSelector}
              hostname name! protocol!: string
              port!: integer
              tls:
                certificateRefs: [{group kind name! namespace: string}]
                mode: Terminate|Passthrough
                options: labels
                frontendValidation: {caCertificateRefs: [any]}
          backendTLS: {clientCertificateRef: {group kind name! namespace: string}}
  ListenerSet:
    references:
      - at: spec.parentRef
        to: Gateway
        or: []
        namespace: namespace
        checks:
          - rule: >-
              cel.bind(from, target.spec.?allowedListeners.?namespaces.?from.orValue('None'),
                from == 'All' || from == 'Same' && target.metadata.namespace == object.metadata.namespace ||
                from == 'Selector' && selects(target.spec.allowedListeners.namespaces.selector, namespaceLabels))
            says: names a Gateway whose `allowedListeners` do not take this ListenerSet, so its listeners never open
  Gateway, ListenerSet:
    references:
      - at: &certificates spec.listeners[].tls.certificateRefs[]
        to: Secret
        or: []
        namespace: namespace
        otherwise: the listener serves no TLS
        checks:
          - with: [ReferenceGrant]
            rule: >-
              target.metadata.namespace == object.metadata.namespace || !allSeen ||
              others.exists(g, g.metadata.namespace == target.metadata.namespace &&
                g.spec.from.exists(f, f.kind == object.kind && f['namespace'] == object.metadata.namespace) &&
                g.spec.to.exists(t, t.kind == target.kind && t.?name.orValue('') in ['', self.name]))
            says: &ungranted >-
              names `{{ self.name }}` in the namespace `{{ self['namespace'] }}`, where no ReferenceGrant in git lets
              the {{ object.kind }}s of `{{ object.metadata.namespace }}` use it, so the reference is refused
    checks:
      # The same for a Secret that git has no manifest of.
      - at: *certificates
        with: [ReferenceGrant]
        rule: >-
          self['namespace'] == object.metadata.namespace ||
          cel.bind(grants, others.filter(g, g.metadata.namespace == self['namespace']),
            grants.size() == 0 && !allSeen || grants.exists(g,
              g.spec.from.exists(f, f.kind == object.kind && f['namespace'] == object.metadata.namespace) &&
              g.spec.to.exists(t, t.kind == self.?kind.orValue('Secret') && t.?name.orValue('') in ['', self.name])))
        says: *ungranted
      - at: spec.listeners[]
        by: definition
        rule: parent.filter(l, l.name == self.name).size() == 1
        says: shares the name `{{ self.name }}` with another listener
      - at: spec.listeners[]
        by: definition
        rule: >-
          !parent.exists(l, l.name != self.name && l.port == self.port && l.protocol == self.protocol &&
            l.?hostname.orValue('') == self.?hostname.orValue(''))
        says: has the same port, protocol and host name as another listener
      - at: spec.listeners[].tls
        by: definition
        rule: >-
          !(parent.protocol in ['HTTP', 'TCP', 'UDP']) &&
          (parent.protocol != 'HTTPS' || self.?mode.orValue('') != 'Passthrough')
        says: does not go with the protocol {{ parent.protocol }}. Only `HTTPS` and `TLS` end TLS, and `TLS` passes it
      - at: spec.listeners[].tls
        by: definition
        rule: >-
          self.?mode.orValue('Terminate') != 'Terminate' ||
          self.?certificateRefs.orValue([]).size() + self.?options.orValue({}).size() > 0
        says: ends TLS, and so needs `certificateRefs` or `options`
      - at: spec.listeners[].hostname
        by: definition
        rule: "!(parent.protocol in ['TCP', 'UDP'])"
        says: cannot be set on a {{ parent.protocol }} listener
  Gateway, ListenerSet, HTTPRoute, GRPCRoute, TLSRoute:
    checks:
      - at: ["spec.listeners[].hostname", "spec.hostnames[]"]
        by: definition
        rule: self.matches(r'^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
        says: is `{{ self }}`, and must be a DNS name in lower case, with no port and `*.` only at its start
  HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute:
    references:
      - at: spec.rules[].backendRefs[]
        to: Service
        or: []
        namespace: namespace
        port: port
        checks:
          - with: [ReferenceGrant]
            # A route of a mesh, whose parent is a Service, needs no grant.
            rule: >-
              target.metadata.namespace == object.metadata.namespace || !allSeen ||
              object.spec.parentRefs.all(p, p.?kind.orValue('') in ['Service', 'ServiceEntry']) ||
              others.exists(g, g.metadata.namespace == target.metadata.namespace &&
                g.spec.from.exists(f, f.kind == object.kind && f['namespace'] == object.metadata.namespace) &&
                g.spec.to.exists(t, t.kind == target.kind && t.?name.orValue('') in ['', self.name]))
            says: *ungranted
      - at: spec.parentRefs[]
        to: Gateway
        or: []
        namespace: namespace
        checks:
          - rule: >-
              !has(self.sectionName) && !has(self.port) || target.spec.listeners.exists(l,
                self.?sectionName.orValue(l.name) == l.name && self.?port.orValue(l.port) == l.port)
            says: >-
              asks for a listener {{ (has(self.sectionName) ? 'named ' + self.sectionName : '') +
              (has(self.port) ? ' on port ' + string(self.port) : '') }} that `{{ self.name }}` does not have, so the
              route gets no traffic from it. It has
              {{ target.spec.listeners.map(l, l.name + ' (' + string(l.port) + ')').join(', ') }}
          - rule: >-
              cel.bind(named, target.spec.listeners.filter(l,
                  self.?sectionName.orValue(l.name) == l.name && self.?port.orValue(l.port) == l.port),
                named.size() == 0 || named.exists(l, cel.bind(from, l.?allowedRoutes.?namespaces.?from.orValue('Same'),
                  from == 'All' || from == 'Same' && target.metadata.namespace == object.metadata.namespace ||
                  from == 'Selector' && selects(l.allowedRoutes.namespaces.selector, namespaceLabels))))
            says: >-
              names {{ target.kind }} `{{ target.metadata.name }}`, whose `allowedRoutes` take no routes from the
              namespace `{{ object.metadata.namespace }}`, so the route gets no traffic
          - rule: >-
              cel.bind(named, target.spec.listeners.filter(l, self.?sectionName.orValue(l.name) == l.name),
                named.size() == 0 || named.exists(l, l.?allowedRoutes.?kinds.orValue([]).size() > 0
                  ? l.allowedRoutes.kinds.exists(k, k.kind == object.kind)
                  : object.kind in {'HTTP': ['HTTPRoute', 'GRPCRoute'], 'HTTPS': ['HTTPRoute', 'GRPCRoute'],
                      'TLS': ['TLSRoute', 'TCPRoute'], 'TCP': ['TCPRoute'], 'UDP': ['UDPRoute']}[l.protocol]))
            says: >-
              names no listener of `{{ self.name }}` whose protocol and `allowedRoutes.kinds` take {{ object.kind }}s,
              so the route gets no traffic
          - rule: >-
              object.spec.parentRefs.size() == 1 || object.spec.hostnames.size() == 0 ||
              cel.bind(named, target.spec.listeners.filter(l, self.?sectionName.orValue(l.name) == l.name),
                named.size() == 0 || named.exists(l, !has(l.hostname) || object.spec.hostnames.exists(h,
                  h == l.hostname || l.hostname.startsWith('*') && h.endsWith(l.hostname.substring(1)) ||
                  h.startsWith('*') && l.hostname.endsWith(h.substring(1)))))
            says: names no listener of `{{ self.name }}` that serves any of the route's `hostnames`
          # With one parent, each host name is judged alone.
          - at: spec.hostnames[]
            rule: >-
              object.spec.parentRefs.size() > 1 || cel.bind(named,
                target.spec.listeners.filter(l, object.spec.parentRefs[0].?sectionName.orValue(l.name) == l.name),
                named.size() == 0 || named.exists(l, !has(l.hostname) || self == l.hostname ||
                  l.hostname.startsWith('*') && self.endsWith(l.hostname.substring(1)) ||
                  self.startsWith('*') && l.hostname.endsWith(self.substring(1))))
            says: >-
              is `{{ self }}`, which fits the `hostname` of no listener that the route names on {{ target.kind }}
              `{{ target.metadata.name }}`, so requests for it do not reach the route
    checks:
      - at: spec.rules[].backendRefs[]
        by: definition
        rule: has(self.port) || self.?group.orValue('') != '' || self.?kind.orValue('Service') != 'Service'
        says: names a Service, and so needs a `port`
  HTTPRoute, GRPCRoute:
    references:
      - at: spec.rules[].filters[].requestMirror.backendRef
        to: Service
        or: []
        namespace: namespace
        port: port
        minor: true
        otherwise: no request is mirrored
      # The filter always spells out its own group and kind.
      - at: ["spec.rules[].filters[].extensionRef", "spec.rules[].backendRefs[].filters[].extensionRef"]
        to: HTTPRouteFilter.gateway.envoyproxy.io
        or: []
        otherwise: the rule's requests fail
    checks:
      - at: spec.rules[].filters[]
        by: definition
        rule: >-
          self.type != '' && self.filter(k, k != 'type').map(k, k.lowerAscii()).filter(k, k in [self.type.lowerAscii(),
            'requestheadermodifier', 'responseheadermodifier', 'requestredirect', 'urlrewrite', 'requestmirror'])
          == [self.type.lowerAscii()]
        says: is of the type `{{ self.type }}`, and must have the settings of that type and of no other
      - at: spec.rules[].filters
        by: definition
        rule: >-
          [['RequestHeaderModifier'], ['ResponseHeaderModifier'], ['RequestRedirect', 'URLRewrite']].all(types,
            self.filter(f, f.type in types).size() < 2)
        says: can have only one of each header modifier, and only one redirect or rewrite
  HTTPRoute:
    checks:
      - at: spec.rules[].filters
        by: definition
        rule: parent.backendRefs.size() == 0 || !self.exists(f, has(f.requestRedirect))
        says: has a redirect, which cannot be in a rule with `backendRefs`
      - at: spec.rules[]
        by: definition
        rule: >-
          !self.filters.exists_one(f, has(f.urlRewrite) && f.urlRewrite.?path.?replacePrefixMatch.hasValue() ||
            has(f.requestRedirect) && f.requestRedirect.?path.?replacePrefixMatch.hasValue()) ||
          self.matches.size() == 1 && self.matches[0].?path.?type.orValue('PathPrefix') == 'PathPrefix'
        says: uses `replacePrefixMatch`, and so must have exactly one match, of the type `PathPrefix`
      - at: spec.rules[].matches[].path.value
        by: definition
        rule: >-
          parent.?type.orValue('') == 'RegularExpression' || !self.contains('//') &&
          self.matches(r"^/([-A-Za-z0-9/._~!$&'()*+,;=:@]|%[0-9a-fA-F]{2})*$")
        says: is `{{ self }}`, and must be a plain path that starts with `/`, unless its type is `RegularExpression`
      - at: spec.rules[].timeouts.request|backendRequest
        by: definition
        rule: self.matches('^([0-9]{1,5}(h|m|s|ms)){1,4}$')
        says: is `{{ self }}`, and must be whole numbers with the units `h`, `m`, `s` or `ms`
      - at: spec.rules[].timeouts.backendRequest
        by: definition
        rule: duration(parent.request) == duration('0s') || duration(self) <= duration(parent.request)
        says: is longer than the `request` timeout of {{ parent.request }}
      - {at: spec.rules|hostnames, by: definition, rule: self.size() <= 16, says: can have 16 items at most}
    fields:
      v1, v1beta1: |
        spec!:
          hostnames: [string]
          parentRefs: [{group kind name! namespace sectionName: string, port: integer}]
          rules:
            - backendRefs: [{filters: any, group kind name! namespace: string, port weight: integer}]
              filters:
                - cors externalAuth requestMirror: any
                  extensionRef: {group! kind! name!: string}
                  requestHeaderModifier responseHeaderModifier: {add set: [{name! value!: string}], remove: [string]}
                  requestRedirect:
                    hostname: string
                    path: &path {replaceFullPath replacePrefixMatch: string, type!: ReplaceFullPath|ReplacePrefixMatch}
                    port statusCode: integer
                    scheme: http|https
                  type!: string
                  urlRewrite: {hostname: string, path: *path}
              matches:
                - headers queryParams: [{name! value!: string, type: Exact|RegularExpression}]
                  method: GET|HEAD|POST|PUT|DELETE|CONNECT|OPTIONS|TRACE|PATCH
                  path: {type: Exact|PathPrefix|RegularExpression, value: string}
              name: string
              retry sessionPersistence: any
              timeouts: {backendRequest request: string}
          useDefaultGateways: All|None
  ReferenceGrant:
    fields:
      v1, v1beta1: |
        spec: {from!: [{group! kind! namespace!: string}], to!: [{group! kind! name: string}]}
  BackendTLSPolicy:
    references:
      - {at: "spec.targetRefs[]", to: Service, or: [], minor: true, otherwise: it applies to nothing}
      - {at: "spec.validation.caCertificateRefs[]", to: ConfigMap, or: [Secret], otherwise: the backend is not reached}
---
- finds:
    - take no routes from the namespace `shop`
    - asks for a listener named web
    - take TCPRoutes
    - that serves any of the route's
    - fits the `hostname` of no listener
    - do not take this ListenerSet
    - lets the HTTPRoutes of `edge` use it
  change: |2
     apiVersion: gateway.networking.k8s.io/v1
     kind: Gateway
     metadata: {name: edge, namespace: edge}
     spec:
       gatewayClassName: cilium
       listeners: [{name: http, port: 80, protocol: HTTP, hostname: "*.example.test"}]
     ---
     apiVersion: v1
     kind: Service
     metadata: {name: shop, namespace: shop}
     spec: {ports: [{port: 80}]}
    +---
    +apiVersion: gateway.networking.k8s.io/v1
    +kind: HTTPRoute
    +metadata: {name: shop, namespace: shop}
    +spec:
    +  hostnames: [example.test]
    +  parentRefs: [{name: edge, namespace: edge}]
    +---
    +apiVersion: gateway.networking.k8s.io/v1
    +kind: HTTPRoute
    +metadata: {name: search, namespace: edge}
    +spec:
    +  hostnames: [search.test]
    +  parentRefs:
    +    - {name: edge, sectionName: web}
    +    - {name: edge, sectionName: http}
    +  rules: [{backendRefs: [{name: shop, namespace: shop, port: 80}]}]
    +---
    +apiVersion: gateway.networking.k8s.io/v1alpha2
    +kind: TCPRoute
    +metadata: {name: queue, namespace: edge}
    +spec: {parentRefs: [{name: edge}]}
    +---
    +apiVersion: gateway.networking.k8s.io/v1
    +kind: ListenerSet
    +metadata: {name: more, namespace: edge}
    +spec: {parentRef: {name: edge}, listeners: [{name: admin, port: 81, protocol: HTTP}]}
- finds: lets the Gateways of `edge` use it
  change: |2
     apiVersion: gateway.networking.k8s.io/v1
     kind: Gateway
     metadata: {name: edge, namespace: edge}
     spec:
       gatewayClassName: cilium
       listeners: [{name: https, port: 443, protocol: HTTPS, tls: {certificateRefs: [{name: wild, namespace: tls}]}}]
     ---
     apiVersion: gateway.networking.k8s.io/v1beta1
     kind: ReferenceGrant
     metadata: {name: edge, namespace: tls}
     spec:
       from: [{group: gateway.networking.k8s.io, kind: Gateway, namespace: edge}]
    -  to: [{group: "", kind: Secret}]
    +  to: [{group: "", kind: Secret, name: shop}]
- finds: [cannot change from, shares the name, and so needs a `port`]
  change: |2
     apiVersion: gateway.networking.k8s.io/v1
     kind: GatewayClass
     metadata: {name: edge}
    -spec: {controllerName: example.test/old}
    +spec: {controllerName: example.test/new}
     ---
     apiVersion: gateway.networking.k8s.io/v1
     kind: Gateway
     metadata: {name: edge}
     spec:
       gatewayClassName: edge
       listeners:
         - {name: a, port: 80, protocol: HTTP}
    +    - {name: a, port: 81, protocol: HTTP}
    +    - {name: b, port: 80, protocol: HTTP}
    +    - {name: c, port: 82, protocol: HTTP, tls: {mode: Passthrough}}
    +    - {name: d, port: 83, protocol: HTTPS, tls: {mode: Terminate}}
    +    - {name: e, port: 84, protocol: TCP, hostname: example.test}
     ---
     apiVersion: gateway.networking.k8s.io/v1
     kind: HTTPRoute
     metadata: {name: shop}
     spec:
    +  hostnames: [a, b, c, d, e, f, g, h, i, j, k, l, m, n1, o, p,
    +    Shop.example.test]
       rules:
         - filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /}}}]
    +    - backendRefs: [{name: shop}]
    +    - filters: [{type: URLRewrite}]
    +    - filters: [{type: URLRewrite, urlRewrite: {}}, {type: RequestRedirect, requestRedirect: {}}]
    +    - {filters: [{type: RequestRedirect, requestRedirect: {}}], backendRefs: [{name: shop, port: 80}]}
    +    - filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /}}}]
    +      matches: [{path: {type: Exact, value: /a}}]
    +    - matches: [{path: {value: api}}]
    +    - timeouts: {request: 1d}
    +    - timeouts: {request: 5s, backendRequest: 1m}
