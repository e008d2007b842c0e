group: isindir.github.com
sources:
  - https://github.com/isindir/sops-secrets-operator/blob/master/api/v1alpha3/sopssecret_types.go
  - https://github.com/datreeio/CRDs-catalog/tree/main/isindir.github.com
kinds:
  SopsSecret:
    passive: true
    makes:
      - {kind: Secret, name: "{spec.secretTemplates|secret_templates[].name}"}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: isindir.github.com/v1alpha3
     kind: SopsSecret
     metadata: {name: shop}
    -spec: {secretTemplates: [{name: login}]}
    +spec: {secretTemplates: [{name: other}]}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - {name: shop, image: "shop:1.4", envFrom: [{secretRef: {name: login}}]}
