group: external-secrets.io
sources:
  - TODO
kinds:
  "*": {passive: true}
  ClusterSecretStore, ClusterExternalSecret, ClusterPushSecret: {scope: Cluster}
  SecretStore, ClusterSecretStore: {keptInGit: true}
  ExternalSecret:
    references:
      - {at: spec.secretStoreRef, to: SecretStore, or: [ClusterSecretStore], blocking: true}
    makes:
      - kind: Secret
        name: "{spec.target.name ?? metadata.name}"
        # A template's keys replace the fetched ones, unless it asks for both.
        keys: >-
          cel.bind(own, object.spec.?target.?template.?data.orValue({}).map(k, k),
            own.size() > 0 && object.spec.target.template.?mergePolicy.orValue('') != 'Merge' ? own
              : own + object.spec.?data.orValue([]).map(d, string(d.secretKey)))
        moreKeysIf: >-
          cel.bind(template, object.spec.?target.?template.orValue({}),
            has(template.templateFrom) || object.spec.?target.?creationPolicy.orValue('') == 'Merge' ||
            has(object.spec.dataFrom) &&
              (template.?data.orValue({}).size() == 0 || template.?mergePolicy.orValue('') == 'Merge'))
  ClusterExternalSecret:
    makes:
      - kind: Secret
        name: "{spec.externalSecretSpec.target.name ?? spec.externalSecretName ?? metadata.name}"
        namespace: "*"
