group: networking.gke.io
sources:
  - https://github.com/kubernetes/ingress-gce/blob/master/pkg/annotations/ingress.go
  - https://github.com/GoogleCloudPlatform/gke-managed-certs
  - https://github.com/GoogleCloudPlatform/gke-networking-api/tree/main/client/network
kinds:
  Network, GKENetworkParamSet: {scope: Cluster, passive: true}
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
