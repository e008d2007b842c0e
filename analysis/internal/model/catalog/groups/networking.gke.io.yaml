group: networking.gke.io
sources:
  - https://cloud.google.com/kubernetes-engine/docs/how-to/ingress-configuration
  - https://cloud.google.com/kubernetes-engine/docs/how-to/managed-certs
  - https://cloud.google.com/kubernetes-engine/docs/how-to/configure-gateway-resources
kinds:
  Network, GKENetworkParamSet, NetworkLogging: {scope: Cluster, passive: true}
  FrontendConfig, ManagedCertificate: {passive: true, keptInGit: true}
  HealthCheckPolicy, GCPBackendPolicy, GCPGatewayPolicy:
    passive: true
    references:
      - {at: spec.targetRef, to: Service, or: [], minor: true, otherwise: it applies to nothing}
extends:
  Ingress.networking.k8s.io:
    references:
      - at: metadata.annotations.networking\.gke\.io/managed-certificates
        except: ["*,*"]
        to: ManagedCertificate
        otherwise: it has no certificate
      - at: metadata.annotations.networking\.gke\.io/v1beta1\.FrontendConfig
        to: FrontendConfig
        otherwise: its load balancer is not updated
---
- finds: ManagedCertificate `shop` is gone
  change: |2
     apiVersion: networking.gke.io/v1
     kind: ManagedCertificate
    -metadata: {name: shop}
    +metadata: {name: other}
     spec: {domains: [shop.example.test]}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata:
       name: shop
       annotations: {networking.gke.io/managed-certificates: shop}
     spec: {defaultBackend: {service: {name: shop, port: {number: 80}}}}
