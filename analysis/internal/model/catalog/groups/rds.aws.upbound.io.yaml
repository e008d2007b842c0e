group: rds.aws.upbound.io
sources:
  - https://github.com/crossplane-contrib/provider-upjet-aws/tree/main/package/crds
  - https://github.com/datreeio/CRDs-catalog/tree/main/rds.aws.upbound.io
kinds:
  "*": {scope: Cluster}
  Instance, Cluster:
    # Management policies other than the default win over `deletionPolicy`.
    holdsData: >-
      object.spec.?managementPolicies.orValue(['*']).exists(policy,
        policy == 'Delete' || policy == '*' && object.spec.?deletionPolicy.orValue('') != 'Orphan')
    makes:
      - kind: Secret
        name: "{spec.writeConnectionSecretToRef.name}"
        namespace: "{spec.writeConnectionSecretToRef.namespace}"
      - kind: Secret
        name: "{spec.forProvider.passwordSecretRef|masterPasswordSecretRef.name}"
        namespace: "{spec.forProvider.passwordSecretRef|masterPasswordSecretRef.namespace}"
        if: object.spec.forProvider.?autoGeneratePassword.orValue(false)
---
- finds: Secret `orders`
  change: |2
     apiVersion: rds.aws.upbound.io/v1beta1
     kind: Instance
     metadata: {name: orders}
    -spec: {writeConnectionSecretToRef: {name: orders, namespace: shop}}
    +spec: {writeConnectionSecretToRef: {name: sales, namespace: shop}}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop, namespace: shop}
     spec: {containers: [{name: shop, image: "shop:1.4", envFrom: [{secretRef: {name: orders}}]}]}
