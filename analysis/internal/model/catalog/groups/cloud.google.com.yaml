group: cloud.google.com
sources:
  - https://cloud.google.com/iap/docs/enabling-gke-howto
  - https://github.com/datreeio/CRDs-catalog/tree/main/cloud.google.com
kinds:
  ComputeClass: {scope: Cluster, passive: true}
  BackendConfig:
    passive: true
    references:
      - {at: spec.iap.oauthclientCredentials.secretName, to: Secret, otherwise: the load balancer is not updated}
extends:
  Service:
    formats:
      metadata.annotations.cloud\.google\.com/backend-config: json
      metadata.annotations.cloud\.google\.com/neg: json
      metadata.annotations.cloud\.google\.com/app-protocols: json
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: login}
    +metadata: {name: other}
     ---
     apiVersion: cloud.google.com/v1
     kind: BackendConfig
     metadata: {name: shop}
     spec: {iap: {enabled: true, oauthclientCredentials: {secretName: login}}}
