group: notification.toolkit.fluxcd.io
sources:
  - https://github.com/fluxcd/notification-controller/tree/main/api
kinds:
  "*": {passive: true}
  Provider:
    keptInGit: true
    references:
      - {at: spec.certSecretRef|proxySecretRef, to: Secret, minor: true, otherwise: nothing is sent}
      - {at: spec.serviceAccountName, to: ServiceAccount, minor: true, otherwise: nothing is sent}
  Alert:
    references:
      - {at: spec.providerRef, to: Provider}
  Provider, Receiver:
    references:
      - {at: spec.secretRef, to: Secret}
---
- finds: Provider `chat` is gone
  change: |2
     apiVersion: notification.toolkit.fluxcd.io/v1beta3
     kind: Provider
    -metadata: {name: chat}
    +metadata: {name: other}
     spec: {type: slack}
     ---
     apiVersion: notification.toolkit.fluxcd.io/v1beta3
     kind: Alert
     metadata: {name: shop}
     spec: {providerRef: {name: chat}, eventSources: [{kind: Kustomization, name: "*"}]}
