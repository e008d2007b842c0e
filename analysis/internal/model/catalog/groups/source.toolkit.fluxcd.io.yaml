group: source.toolkit.fluxcd.io
sources:
  - https://fluxcd.io/flux/components/source/
kinds:
  "*": {passive: true}
  GitRepository, OCIRepository, HelmRepository, HelmChart, Bucket:
    keptInGit: true
    # Installing Flux makes it.
    builtIn: [flux-system]
    references:
      - {at: spec.secretRef, to: Secret, except: [flux-system]}
  HelmChart:
    references:
      - {at: spec.sourceRef, to: HelmRepository, or: [GitRepository, Bucket]}
