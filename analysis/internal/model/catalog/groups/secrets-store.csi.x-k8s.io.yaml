group: secrets-store.csi.x-k8s.io
sources:
  - https://github.com/kubernetes-sigs/secrets-store-csi-driver/blob/main/apis/v1/secretproviderclass_types.go
  - https://github.com/kubernetes-sigs/secrets-store-csi-driver/blob/main/docs/book/src/getting-started/usage.md
kinds:
  SecretProviderClass:
    passive: true
    makes:
      - {kind: Secret, name: "{spec.secretObjects[].secretName}"}
    fields:
      v1, v1alpha1: |
        spec:
          parameters: labels
          provider: string
          secretObjects: [{annotations labels: labels, data: [{key objectName: string}], secretName type: string}]
extends:
  Pod:
    references:
      - at: spec.volumes[].csi.volumeAttributes.secretProviderClass
        to: SecretProviderClass
        blocking: true
---
- finds: SecretProviderClass `vault` is gone
  change: |2
     apiVersion: secrets-store.csi.x-k8s.io/v1
     kind: SecretProviderClass
    -metadata: {name: vault}
    +metadata: {name: other}
     spec: {provider: vault}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers: [{name: shop, image: "shop:1.4"}]
       volumes:
         - name: login
           csi: {driver: secrets-store.csi.k8s.io, volumeAttributes: {secretProviderClass: vault}}
