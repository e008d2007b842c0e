group: image.toolkit.fluxcd.io
sources:
  - TODO
kinds:
  "*": {passive: true}
