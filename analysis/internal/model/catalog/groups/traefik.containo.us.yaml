group: traefik.containo.us
sources:
  - https://doc.traefik.io/traefik/v2.11/migration/v2/
sameAs: traefik.io
