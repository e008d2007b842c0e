group: secrets.infisical.com
sources:
  - https://github.com/Infisical/kubernetes-operator/blob/main/api/v1alpha1/common.go
  - https://github.com/datreeio/CRDs-catalog/tree/main/secrets.infisical.com
kinds:
  ClusterGenerator: {scope: Cluster}
  InfisicalPushSecret: {passive: true}
  InfisicalSecret, InfisicalDynamicSecret:
    passive: true
    references:
      - at: spec.authentication.universalAuth|ldapAuth.credentialsRef
        name: secretName
        namespace: secretNamespace
        to: Secret
        otherwise: its Secret is not made or refreshed
    makes:
      # Unless it is asked to, the operator does not own what it makes.
      - kind: Secret
        name: "{spec.managedSecretReference.secretName}"
        namespace: "{spec.managedSecretReference.secretNamespace}"
        outlives: true
      - kind: Secret
        name: "{spec.managedKubeSecretReferences[].secretName}"
        namespace: "{spec.managedKubeSecretReferences[].secretNamespace}"
        outlives: true
      - kind: ConfigMap
        name: "{spec.managedKubeConfigMapReferences[].configMapName}"
        namespace: "{spec.managedKubeConfigMapReferences[].configMapNamespace}"
        outlives: true
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: login}
    +metadata: {name: other}
     ---
     apiVersion: secrets.infisical.com/v1alpha1
     kind: InfisicalSecret
     metadata: {name: shop}
     spec: {authentication: {universalAuth: {credentialsRef: {secretName: login}}}}
