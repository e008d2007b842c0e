group: secrets.doppler.com
sources:
  - https://github.com/DopplerHQ/kubernetes-operator/blob/main/controllers/dopplersecret_controller_secrets.go
  - https://github.com/datreeio/CRDs-catalog/tree/main/secrets.doppler.com
kinds:
  DopplerSecret:
    passive: true
    references:
      - {at: spec.tokenSecret, to: Secret, namespace: namespace, otherwise: its Secret is not made or refreshed}
    makes:
      - {kind: Secret, name: "{spec.managedSecret.name}", namespace: "{spec.managedSecret.namespace}", outlives: true}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: login}
    +metadata: {name: other}
     ---
     apiVersion: secrets.doppler.com/v1alpha1
     kind: DopplerSecret
     metadata: {name: shop}
     spec: {tokenSecret: {name: login}, managedSecret: {name: shop}}
