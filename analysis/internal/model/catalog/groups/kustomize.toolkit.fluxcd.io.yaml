group: kustomize.toolkit.fluxcd.io
sources:
  - https://fluxcd.io/flux/components/kustomize/kustomizations/
kinds:
  Kustomization:
    passive: true
    unordered: [spec.dependsOn]
    references:
      - {at: spec.sourceRef, to: GitRepository.source.toolkit.fluxcd.io, or: [OCIRepository, Bucket], namespace: namespace}
      - {at: "spec.postBuild.substituteFrom[]", to: ConfigMap, or: [Secret]}
      - {at: spec.decryption.secretRef, to: Secret}
      - {at: spec.serviceAccountName, to: ServiceAccount}
