group: kustomize.toolkit.fluxcd.io
sources:
  - https://github.com/fluxcd/kustomize-controller/tree/main/api
kinds:
  Kustomization:
    passive: true
    unordered: [spec.dependsOn]
    references:
      - at: spec.sourceRef
        to: GitRepository.source.toolkit.fluxcd.io
        or: [OCIRepository, Bucket, ExternalArtifact]
        namespace: namespace
      - {at: "spec.postBuild.substituteFrom[]", to: ConfigMap, or: [Secret]}
      - {at: spec.decryption.secretRef, to: Secret}
      # With a kubeconfig, it is an account of the other cluster.
      - {at: spec.serviceAccountName, to: ServiceAccount, if: "!has(parent.kubeConfig)"}
      - {at: spec.kubeConfig.secretRef, to: Secret, keys: key}
      - {at: spec.kubeConfig.configMapRef, to: ConfigMap}
      - {at: spec.decryption.serviceAccountName, to: ServiceAccount}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: login}
    +metadata: {name: other}
     ---
     apiVersion: kustomize.toolkit.fluxcd.io/v1
     kind: Kustomization
     metadata: {name: shop}
     spec:
       interval: 1h
       prune: true
       sourceRef: {kind: OCIRepository, name: shop}
       kubeConfig: {secretRef: {name: login}}
