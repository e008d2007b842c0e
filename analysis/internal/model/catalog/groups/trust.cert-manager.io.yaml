group: trust.cert-manager.io
sources:
  - TODO
kinds:
  Bundle:
    scope: Cluster
    passive: true
    makes:
      - {kind: ConfigMap, name: "{metadata.name}", namespace: "*", if: has(object.spec.target.configMap)}
      - {kind: Secret, name: "{metadata.name}", namespace: "*", if: has(object.spec.target.secret)}
