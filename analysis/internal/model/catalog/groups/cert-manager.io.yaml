group: cert-manager.io
sources:
  - https://cert-manager.io/docs/
kinds:
  "*": {passive: true}
  ClusterIssuer: {scope: Cluster}
  Certificate:
    makes:
      - {kind: Secret, name: "{spec.secretName}"}
    references:
      - at: spec.issuerRef
        to: Issuer
        or: [ClusterIssuer]
        blocking: true
        checks:
          - at: spec.dnsNames[]
            rule: "!self.startsWith('*') || !has(target.spec.acme) || target.spec.acme.solvers.exists(s, has(s.dns01))"
            says: >-
              is the wildcard `{{ self }}`, which only a DNS challenge can prove. {{ target.kind }}
              `{{ target.metadata.name }}` has no `dns01` solver, so the certificate is never issued or renewed
  Issuer:
    references:
      - {at: spec.ca.secretName, to: Secret}
      - {at: "spec.acme.solvers[].dns01.*.apiTokenSecretRef", to: Secret, keys: key}
extends:
  Ingress.networking.k8s.io, Gateway.gateway.networking.k8s.io:
    references:
      - {at: metadata.annotations.cert-manager\.io/cluster-issuer, to: ClusterIssuer}
    makes:
      - kind: Secret
        name: ["{spec.tls[].secretName}", "{spec.listeners[].tls.certificateRefs[].name}"]
        if: object.metadata.?annotations.orValue({}).exists(k, k.startsWith('cert-manager.io/') || k.endsWith('/tls-acme'))
        outlives: true
---
- finds: which only a DNS challenge can prove
  change: |2
     apiVersion: cert-manager.io/v1
     kind: Issuer
     metadata: {name: public}
     spec:
       acme:
         server: https://acme.example.test/directory
         privateKeySecretRef: {name: account}
         solvers: [{http01: {ingress: {}}}]
     ---
     apiVersion: cert-manager.io/v1
     kind: Certificate
     metadata: {name: shop}
     spec:
       secretName: shop-tls
       issuerRef: {name: public}
       dnsNames:
         - shop.example.test
    +    - "*.shop.example.test"
