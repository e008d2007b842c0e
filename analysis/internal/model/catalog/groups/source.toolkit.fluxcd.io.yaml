group: source.toolkit.fluxcd.io
sources:
  - https://github.com/fluxcd/source-controller/tree/main/api
kinds:
  "*": {passive: true}
  GitRepository, OCIRepository, HelmRepository, HelmChart, Bucket:
    keptInGit: true
    # Installing Flux makes it.
    builtIn: [flux-system]
    references:
      - {at: spec.secretRef, to: Secret, except: [flux-system]}
      - at:
          - spec.certSecretRef|proxySecretRef
          - spec.verify.secretRef|trustedRootSecretRef
          - spec.sts.secretRef|certSecretRef
        to: Secret
      - {at: spec.serviceAccountName, to: ServiceAccount}
  HelmChart:
    references:
      - {at: spec.sourceRef, to: HelmRepository, or: [GitRepository, Bucket]}
  ExternalArtifact: {}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: login}
    +metadata: {name: other}
     ---
     apiVersion: source.toolkit.fluxcd.io/v1
     kind: HelmRepository
     metadata: {name: shop}
     spec: {url: "https://charts.example.test", certSecretRef: {name: login}}
