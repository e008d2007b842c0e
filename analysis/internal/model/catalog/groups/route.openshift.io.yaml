group: route.openshift.io
sources:
  - https://github.com/openshift/api/blob/master/route/v1/types.go
kinds:
  Route:
    passive: true
    references:
      - at: [spec.to, "spec.alternateBackends[]"]
        if: self.?weight.orValue(100) != 0
        to: Service
        checks:
          # A name is that of the Service's port, and a number that of the pods'.
          - at: spec.port.targetPort
            rule: >-
              target.spec.ports.exists(p, type(self) == string ? self in ['', p.?name.orValue('')]
                : cel.bind(behind, p.?targetPort.orValue(p.port), type(behind) == string || behind == self))
            says: >-
              is `{{ self }}`, which is neither the name nor the `targetPort` of a port of Service
              `{{ target.metadata.name }}`, so the route answers with 503
      - {at: spec.tls.externalCertificate, to: Secret, otherwise: the route is refused}
    checks:
      - at: spec.tls.insecureEdgeTerminationPolicy
        by: definition
        rule: self != 'Allow' || parent.termination != 'passthrough'
        says: cannot be `Allow` on a `passthrough` route
      - at: spec.path
        by: definition
        rule: self == '' || self.startsWith('/') && parent.?tls.?termination.orValue('') != 'passthrough'
        says: must start with `/`, and a `passthrough` route can have none
    fields:
      v1: |
        spec!:
          host subdomain path wildcardPolicy: string
          to!: &backend {kind name!: string, weight: integer}
          alternateBackends: [*backend]
          port: {targetPort!: int-or-string}
          httpHeaders: any
          tls:
            termination!: edge|reencrypt|passthrough
            certificate key caCertificate destinationCACertificate insecureEdgeTerminationPolicy: string
            externalCertificate: LocalObjectReference
---
- finds: [neither the name nor the `targetPort`, cannot be `Allow`, must start with `/`]
  change: |2
     apiVersion: v1
     kind: Service
     metadata: {name: shop}
     spec: {ports: [{name: http, port: 80, targetPort: 8080}]}
     ---
     apiVersion: route.openshift.io/v1
     kind: Route
     metadata: {name: shop}
     spec:
       to: {kind: Service, name: shop}
    -  port: {targetPort: 8080}
    +  port: {targetPort: 80}
     ---
     apiVersion: route.openshift.io/v1
     kind: Route
     metadata: {name: secure}
     spec:
       to: {kind: Service, name: shop}
       port: {targetPort: http}
    +  path: /shop
       tls:
         termination: passthrough
    +    insecureEdgeTerminationPolicy: Allow
