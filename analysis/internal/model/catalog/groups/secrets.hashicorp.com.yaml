group: secrets.hashicorp.com
sources:
  - https://github.com/hashicorp/vault-secrets-operator/tree/main/api/v1beta1
  - https://github.com/hashicorp/vault-secrets-operator/tree/main/common
kinds:
  "*": {passive: true}
  HCPAuth, SecretTransformation, VaultAuthGlobal: {}
  VaultStaticSecret, VaultDynamicSecret, VaultPKISecret, HCPVaultSecretsApp:
    makes:
      - {kind: Secret, name: "{spec.destination.name}", if: "object.spec.destination.?create.orValue(false)"}
  VaultStaticSecret, VaultDynamicSecret, VaultPKISecret:
    references:
      - {at: spec.vaultAuthRef, form: qualified, to: VaultAuth, otherwise: its Secret is not made or refreshed}
  VaultAuth:
    references:
      - {at: spec.vaultConnectionRef, form: qualified, to: VaultConnection, otherwise: &closed no login succeeds}
      # These are in the namespace of each resource that logs in.
      - {at: spec.kubernetes|jwt.serviceAccount, to: ServiceAccount, namespace: "*", otherwise: *closed}
      - {at: spec.appRole|jwt.secretRef, to: Secret, namespace: "*", otherwise: *closed}
  VaultConnection:
    references:
      - {at: spec.caCertSecretRef, to: Secret, otherwise: *closed}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: secrets.hashicorp.com/v1beta1
     kind: VaultStaticSecret
     metadata: {name: shop}
     spec:
       mount: kv
       path: shop
       type: kv-v2
    -  destination: {name: login, create: true}
    +  destination: {name: other, create: true}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - {name: shop, image: "shop:1.4", envFrom: [{secretRef: {name: login}}]}
