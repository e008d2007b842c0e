group: gateway.networking.k8s.io
sources:
  - https://gateway-api.sigs.k8s.io/reference/spec/
kinds:
  "*": {passive: true}
  GatewayClass: {scope: Cluster}
  Gateway:
    passive: false
    references:
      - {at: spec.gatewayClassName, to: GatewayClass}
      - {at: "spec.listeners[].tls.certificateRefs[]", to: Secret, or: [], namespace: namespace}
  HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute:
    references:
      - {at: "spec.rules[].backendRefs[]", to: Service, or: [], namespace: namespace, port: port}
      - at: spec.parentRefs[]
        to: Gateway
        or: []
        namespace: namespace
        checks:
          - rule: >-
              target.kind != 'Gateway' || cel.bind(named,
                target.spec.listeners.filter(l, self.?sectionName.orValue(l.name) == l.name),
                named.size() == 0 || named.exists(l, cel.bind(from, l.?allowedRoutes.?namespaces.?from.orValue('Same'),
                  from == 'All' || from == 'Same' && target.metadata.namespace == object.metadata.namespace ||
                  from == 'Selector' && selects(l.allowedRoutes.namespaces.selector, namespaceLabels))))
            says: >-
              names Gateway `{{ target.metadata.name }}`, whose `allowedRoutes` take no routes from the namespace
              `{{ object.metadata.namespace }}`, so the route gets no traffic
---
- finds: take no routes from the namespace `shop`
  change: |2
     apiVersion: gateway.networking.k8s.io/v1
     kind: Gateway
     metadata: {name: edge, namespace: edge}
     spec:
       gatewayClassName: cilium
       listeners:
         - name: http
           port: 80
           protocol: HTTP
    -      allowedRoutes: {namespaces: {from: All}}
     ---
     apiVersion: gateway.networking.k8s.io/v1
     kind: HTTPRoute
     metadata: {name: shop, namespace: shop}
     spec:
       parentRefs: [{name: edge, namespace: edge}]
