group: k8s.bitwarden.com
sources:
  - https://github.com/bitwarden/sm-kubernetes/tree/main/api/v1
kinds:
  BitwardenSecret:
    passive: true
    references:
      - {at: spec.authToken, name: secretName, keys: secretKey, to: Secret, otherwise: nothing is fetched}
    makes:
      - {kind: Secret, name: "{spec.secretName}"}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: k8s.bitwarden.com/v1
     kind: BitwardenSecret
     metadata: {name: shop}
    -spec: {secretName: login}
    +spec: {secretName: other}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - {name: shop, image: "shop:1.4", envFrom: [{secretRef: {name: login}}]}
