group: bitnami.com
sources:
  - https://github.com/bitnami-labs/sealed-secrets
kinds:
  SealedSecret:
    passive: true
    makes:
      - kind: Secret
        name: "{metadata.name}"
        keys: object.spec.?encryptedData.orValue({}).map(k, k) + object.spec.?template.?data.orValue({}).map(k, k)
        moreKeysIf: object.metadata.?annotations[?'sealedsecrets.bitnami.com/patch'].hasValue()
