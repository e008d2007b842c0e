group: fluxcd.controlplane.io
sources:
  - https://github.com/controlplaneio-fluxcd/flux-operator/tree/main/config/crd/bases
kinds:
  FluxReport: {passive: true}
  FluxInstance:
    references:
      - {at: spec.sync.pullSecret, to: Secret, except: [flux-system], otherwise: Flux cannot fetch what it syncs}
      - {at: spec.distribution.imagePullSecret|artifactPullSecret, to: Secret, otherwise: Flux cannot be pulled}
    checks:
      - {at: metadata.name, by: definition, varies: true, rule: self == 'flux', says: must be `flux`}
      - {at: spec.sync.name, by: definition, rule: self == oldSelf, says: "cannot change from `{{ oldSelf }}`"}
  ResourceSet:
    references:
      - {at: "spec.inputsFrom[]", to: ResourceSetInputProvider, blocking: true}
      - {at: spec.serviceAccountName, to: ServiceAccount}
  ResourceSetInputProvider:
    passive: true
    references:
      - {at: spec.secretRef|certSecretRef, to: Secret}
      - {at: spec.serviceAccountName, to: ServiceAccount}
---
- finds: [cannot change from, must be `flux`]
  change: |2
     apiVersion: fluxcd.controlplane.io/v1
     kind: FluxInstance
     metadata: {name: flux}
     spec:
    -  sync: {name: fleet}
    +  sync: {name: cluster}
    +---
    +apiVersion: fluxcd.controlplane.io/v1
    +kind: FluxInstance
    +metadata: {name: second}
