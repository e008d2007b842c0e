group: notification.toolkit.fluxcd.io
sources:
  - https://fluxcd.io/flux/components/notification/
kinds:
  "*": {passive: true}
  Provider: {keptInGit: true}
  Alert:
    references:
      - {at: spec.providerRef, to: Provider}
  Provider, Receiver:
    references:
      - {at: spec.secretRef, to: Secret}
