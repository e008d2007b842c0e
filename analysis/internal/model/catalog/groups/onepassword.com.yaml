group: onepassword.com
sources:
  - https://github.com/1Password/onepassword-operator
kinds:
  OnePasswordItem:
    passive: true
    makes:
      - {kind: Secret, name: "{metadata.name}"}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: onepassword.com/v1
     kind: OnePasswordItem
    -metadata: {name: login}
    +metadata: {name: other}
     spec: {itemPath: vaults/shop/items/login}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - {name: shop, image: "shop:1.4", envFrom: [{secretRef: {name: login}}]}
