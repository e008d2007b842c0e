group: secretgen.k14s.io
sources:
  - https://github.com/carvel-dev/secretgen-controller/tree/develop/pkg/apis/secretgen/v1alpha1
kinds:
  Password, Certificate, RSAKey, SSHKey:
    passive: true
    makes:
      - {kind: Secret, name: "{metadata.name}"}
  Certificate:
    references:
      - {at: spec.caRef, to: Secret, blocking: true}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: secretgen.k14s.io/v1alpha1
     kind: Password
    -metadata: {name: login}
    +metadata: {name: other}
     spec: {}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - {name: shop, image: "shop:1.4", envFrom: [{secretRef: {name: login}}]}
