group: trust.cert-manager.io
sources:
  - https://github.com/cert-manager/trust-manager/tree/main/deploy/crds
  - https://github.com/cert-manager/trust-manager/blob/main/pkg/webhook/validation.go
kinds:
  Bundle:
    scope: Cluster
    passive: true
    makes:
      - kind: ConfigMap
        name: "{metadata.name}"
        namespace: "*"
        if: has(object.spec.target.configMap)
        keys: "[object.spec.target.configMap.key]"
        moreKeysIf: has(object.spec.target.additionalFormats)
      - kind: Secret
        name: "{metadata.name}"
        namespace: "*"
        if: has(object.spec.target.secret)
        keys: "[object.spec.target.secret.key]"
        moreKeysIf: has(object.spec.target.additionalFormats)
    # A flag of the controller says in which namespace the sources are.
    references:
      - {at: "spec.sources[].secret", to: Secret, keys: key, namespace: "*", otherwise: it is not written}
      - {at: "spec.sources[].configMap", to: ConfigMap, keys: key, namespace: "*", otherwise: it is not written}
    checks:
      - at: spec.sources[]
        by: webhook
        rule: "['configMap', 'secret', 'inLine', 'useDefaultCAs'].filter(k, k in self).size() < 2"
        says: can have only one of `configMap`, `secret`, `inLine` and `useDefaultCAs`
      - at: spec.sources[].configMap|secret
        by: webhook
        rule: has(self.name) != has(self.selector) && has(self.key) != self.?includeAllKeys.orValue(false)
        says: needs either `name` or `selector`, and either `key` or `includeAllKeys`
    fields:
      v1alpha1: |
        spec!:
          sources!:
            - configMap secret: {includeAllKeys: boolean, key name: string, selector: LabelSelector}
              inLine: string
              useDefaultCAs: boolean
          target:
            additionalFormats: {jks pkcs12: any}
            configMap secret: {key!: string, metadata: any}
            namespaceSelector: LabelSelector
---
- finds: [can have only one of, needs either `name` or `selector`]
  change: |2
     apiVersion: trust.cert-manager.io/v1alpha1
     kind: Bundle
     metadata: {name: roots}
     spec:
       target: {configMap: {key: ca.crt}}
       sources:
         - useDefaultCAs: true
    +    - {inLine: text, configMap: {name: roots-source, key: ca.crt}}
    +    - secret: {name: root}
