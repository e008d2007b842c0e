group: rds.aws.upbound.io
sources:
  - https://github.com/crossplane-contrib/provider-upjet-aws/tree/main/package/crds
kinds:
  "*": {scope: Cluster}
  Instance, Cluster:
    holdsData: >-
      object.spec.?deletionPolicy.orValue('') != 'Orphan' &&
      object.spec.?managementPolicies.orValue(['*']).exists(policy, policy in ['*', 'Delete'])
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
