group: k8s.keycloak.org
sources:
  - https://github.com/keycloak/keycloak/tree/main/operator
  - https://github.com/datreeio/CRDs-catalog/tree/main/k8s.keycloak.org
kinds:
  Keycloak:
    makes:
      - {kind: Service, name: ["{metadata.name}-service", "{metadata.name}-discovery", "{spec.http.serviceName}"]}
      - {kind: Secret, name: "{metadata.name}-initial-admin"}
      - {kind: StatefulSet.apps, name: "{metadata.name}"}
    references:
      - {at: spec.db.usernameSecret|passwordSecret, to: Secret, keys: key}
      - {at: spec.http.tlsSecret, to: Secret}
      - {at: "spec.additionalOptions[].secret", to: Secret, keys: key}
  KeycloakRealmImport:
    references:
      - {at: spec.keycloakCRName, to: Keycloak, minor: true, otherwise: the realm is not imported}
---
- finds: Keycloak `login` is gone
  change: |2
     apiVersion: k8s.keycloak.org/v2alpha1
     kind: Keycloak
    -metadata: {name: login}
    +metadata: {name: accounts}
     ---
     apiVersion: k8s.keycloak.org/v2alpha1
     kind: KeycloakRealmImport
     metadata: {name: shop}
     spec: {keycloakCRName: login}
