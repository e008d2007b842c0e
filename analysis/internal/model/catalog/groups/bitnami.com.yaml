group: bitnami.com
sources:
  - https://github.com/bitnami-labs/sealed-secrets
  - https://github.com/bitnami-labs/sealed-secrets/tree/main/pkg/apis/sealedsecrets/v1alpha1
kinds:
  SealedSecret:
    passive: true
    makes:
      - kind: Secret
        name: "{metadata.name}"
        keys: object.spec.?encryptedData.orValue({}).map(k, k) + object.spec.?template.?data.orValue({}).map(k, k)
        moreKeysIf: object.metadata.?annotations[?'sealedsecrets.bitnami.com/patch'].hasValue()
    checks:
      # kubeseal leaves in the template the name and namespace that it sealed for.
      - at: spec.template.metadata
        by: controller
        rule: >-
          cel.bind(wide, ['cluster-wide', 'namespace-wide'].filter(scope, [self, object.metadata].exists(m,
              m.?annotations[?('sealedsecrets.bitnami.com/' + scope)].orValue('') == 'true')),
            'cluster-wide' in wide || (wide.size() > 0 || self.?name.orValue('') in ['', object.metadata.name]) &&
              (!('namespace' in self) || self['namespace'] == object.metadata.namespace))
        says: >-
          has another name or namespace than the object. If the values were sealed for those, the controller cannot
          decrypt them here
      - at: spec.encryptedData.*
        by: controller
        # Sealed text is base64, and starts with the length of its key.
        rule: self.matches(r'^\s*A|^[A-Za-z0-9+/=\s]*$')
        says: is not what kubeseal prints, so the controller cannot decrypt it and does not write the Secret
    formats: {spec.template.data.*: go-template}
    fields:
      v1alpha1: |
        spec!:
          encryptedData: labels
          data: string
          template: {metadata: any, data: labels, type: string, immutable: boolean}
---
- finds: [has another name or namespace, is not what kubeseal prints]
  change: |2
     apiVersion: bitnami.com/v1alpha1
     kind: SealedSecret
     metadata: {name: login, namespace: shop}
     spec:
       template:
    -    metadata: {name: login, namespace: shop}
    +    metadata: {name: login, namespace: search}
    -  encryptedData: {}
    +  encryptedData: {password: SEAL_ME}
