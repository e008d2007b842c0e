group: security.istio.io
sources:
  - TODO
kinds:
  "*": {passive: true}
