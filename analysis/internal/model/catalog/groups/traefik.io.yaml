group: traefik.io
sources:
  - TODO
kinds:
  "*": {passive: true}
