group: image.toolkit.fluxcd.io
sources:
  - https://github.com/fluxcd/image-reflector-controller/tree/main/api
  - https://github.com/fluxcd/image-automation-controller/tree/main/api
kinds:
  "*": {passive: true}
  ImageRepository:
    references:
      - {at: spec.secretRef|certSecretRef|proxySecretRef, to: Secret, minor: true, otherwise: no new tag is found}
      - {at: spec.serviceAccountName, to: ServiceAccount, minor: true, otherwise: no new tag is found}
  ImagePolicy:
    references:
      - {at: spec.imageRepositoryRef, to: ImageRepository, namespace: namespace, minor: true, otherwise: it is idle}
    formats: {spec.filterTags.pattern: regex}
  ImageUpdateAutomation:
    references:
      - at: spec.sourceRef
        to: GitRepository.source.toolkit.fluxcd.io
        namespace: namespace
        minor: true
        otherwise: no image is updated
      - {at: spec.git.commit.signingKey.secretRef, to: Secret, minor: true, otherwise: no image is updated}
    formats: {spec.git.commit.messageTemplate: go-template}
---
- finds: ImageRepository `shop` is gone
  change: |2
     apiVersion: image.toolkit.fluxcd.io/v1
     kind: ImageRepository
    -metadata: {name: shop}
    +metadata: {name: other}
     spec: {image: example.test/shop, interval: 1h}
     ---
     apiVersion: image.toolkit.fluxcd.io/v1
     kind: ImagePolicy
     metadata: {name: shop}
     spec: {imageRepositoryRef: {name: shop}, policy: {semver: {range: 1.x}}}
