group: external-secrets.io
sources:
  - https://github.com/external-secrets/external-secrets/tree/main/config/crds/bases
  - https://github.com/external-secrets/external-secrets/blob/main/apis/externalsecrets/v1/externalsecret_validator.go
  - https://github.com/external-secrets/external-secrets/tree/main/pkg/controllers/externalsecret
kinds:
  "*": {passive: true}
  ClusterSecretStore, ClusterExternalSecret, ClusterPushSecret: {scope: Cluster}
  SecretStore, ClusterSecretStore:
    keptInGit: true
    references:
      # Each provider has its own fields for credentials, and all are of this shape.
      - at: spec.provider.**.*
        if: has(self.name) && has(self.key) && self.?type.orValue('Secret') == 'Secret'
        to: Secret
        namespace: namespace
        keys: key
        otherwise: &noStore no Secret is made or refreshed from the store
      - at: spec.provider.**.caProvider
        if: self.type == 'ConfigMap'
        to: ConfigMap
        namespace: namespace
        keys: key
        otherwise: *noStore
      - at: [spec.provider.**.serviceAccountRef, spec.provider.kubernetes.auth.serviceAccount]
        to: ServiceAccount
        namespace: namespace
        otherwise: *noStore
    checks:
      - {at: spec.provider, by: definition, rule: self.size() == 1, says: must have exactly one provider}
    fields:
      v1, v1beta1: |
        spec:
          conditions: [{namespaceRegexes namespaces: [string], namespaceSelector: LabelSelector}]
          controller: string
          provider!: any
          refreshInterval: int-or-string
          retrySettings: {maxRetries: integer, retryInterval: string}
  SecretStore:
    checks:
      - at: spec.provider.**.namespace
        by: controller
        rule: "!has(parent.name) || !has(parent.key) || has(parent.type) || self == object.metadata.namespace"
        says: is `{{ self }}`, but only a ClusterSecretStore can read a Secret of another namespace
  ExternalSecret:
    references:
      - at: spec.secretStoreRef
        # An item with a source of its own does not use it.
        if: >-
          cel.bind(items, object.spec.?data.orValue([]) + object.spec.?dataFrom.orValue([]),
            items.size() == 0 || items.exists(i, !has(i.sourceRef)))
        to: SecretStore
        or: [ClusterSecretStore]
        blocking: true
        checks: &conditions
          - rule: >-
              target.kind != 'ClusterSecretStore' || target.spec.conditions.size() == 0 ||
              target.spec.conditions.exists(c, object.metadata.namespace in c.?namespaces.orValue([]) ||
                c.?namespaceRegexes.orValue([]).exists(r, object.metadata.namespace.matches(r)) ||
                has(c.namespaceSelector) && selects(c.namespaceSelector, namespaceLabels))
            says: >-
              names ClusterSecretStore `{{ self.name }}`, whose `conditions` leave out the namespace
              `{{ object.metadata.namespace }}`, so the Secret is not made or refreshed
      - at: spec.data|dataFrom[].sourceRef.storeRef
        to: SecretStore
        or: [ClusterSecretStore]
        blocking: true
        checks: *conditions
      - at: spec.dataFrom[].sourceRef.generatorRef
        to: Password.generators.external-secrets.io
        or: [ClusterGenerator]
        blocking: true
      - {at: "spec.target.template.templateFrom[].configMap", to: ConfigMap, keys: "items[].key", blocking: true}
      - {at: "spec.target.template.templateFrom[].secret", to: Secret, keys: "items[].key", blocking: true}
    makes:
      - &secret
        kind: Secret
        name: "{spec.target.name ?? metadata.name}"
        if: >-
          object.spec.?target.?manifest.?kind.orValue('Secret') == 'Secret' &&
          object.spec.?target.?creationPolicy.orValue('Owner') == 'Owner'
        # A template's keys replace the fetched ones, unless it asks for both.
        keys: >-
          cel.bind(own, object.spec.?target.?template.?data.orValue({}).map(k, k),
            own.size() > 0 && object.spec.target.template.?mergePolicy.orValue('') != 'Merge' ? own
              : own + object.spec.?data.orValue([]).map(d, string(d.secretKey)))
        moreKeysIf: >-
          cel.bind(template, object.spec.?target.?template.orValue({}),
            has(template.templateFrom) || object.spec.?target.?creationPolicy.orValue('').endsWith('Merge') ||
            template.?data.orValue({}).exists(k, k.contains('{{')) || has(object.spec.dataFrom) &&
              (template.?data.orValue({}).size() == 0 || template.?mergePolicy.orValue('') == 'Merge'))
      - <<: *secret
        if: >-
          object.spec.?target.?manifest.?kind.orValue('Secret') == 'Secret' &&
          !(object.spec.?target.?creationPolicy.orValue('Owner') in ['Owner', 'None'])
        outlives: true
      - kind: ConfigMap
        name: "{spec.target.name ?? metadata.name}"
        if: object.spec.?target.?manifest.?kind.orValue('') == 'ConfigMap'
    checks:
      - at: spec
        by: webhook
        rule: self.?data.orValue([]).size() + self.?dataFrom.orValue([]).size() > 0
        says: needs `data` or `dataFrom`
      - at: spec.target.deletionPolicy
        by: webhook
        rule: >-
          self == 'Delete' ? !(parent.creationPolicy in ['Merge', 'None', 'CreateOrMerge'])
            : self != 'Merge' || parent.creationPolicy != 'None'
        says: is `{{ self }}`, which cannot go with the `creationPolicy` `{{ parent.creationPolicy }}`
      - at: spec.dataFrom[]
        by: webhook
        varies: true
        rule: >-
          [has(self.extract), has(self.find), self.?sourceRef.?generatorRef.hasValue()].filter(x, x).size() < 2
        says: can have only one of `extract`, `find` and a generator
      - at: spec.data[].secretKey
        by: webhook
        varies: true
        rule: >-
          object.spec.?target.?deletionPolicy.orValue('Retain') != 'Retain' ||
          object.spec.data.filter(d, d.secretKey == self).size() == 1
        says: is `{{ self }}`, which another item fills too
      - at: spec.data
        by: controller
        rule: parent.?secretStoreRef.?name.hasValue() || self.all(d, has(d.sourceRef))
        says: has no store to be read from, since `secretStoreRef` names none
      # Only a template that does nothing but fill in values is judged.
      - at: spec.target.template.data.*
        by: controller
        rule: >-
          has(object.spec.dataFrom) || self.matches(r'\{\{-?\s*(if|range|with|define|/\*|"|\x60)') ||
          self.findAll(r'\{\{-?\s*\.\w+').all(use, object.spec.data.exists(d, use.endsWith('.' + d.secretKey)))
        says: >-
          uses `{{ self.findAll(r'\{\{-?\s*\.\w+').map(use, use.find(r'\w+')).filter(key,
          !object.spec.data.exists(d, d.secretKey == key))[0] }}`, which is no `secretKey` of `data`, so the Secret
          does not get its value
      - at: spec
        with: [ExternalSecret]
        rule: >-
          self.?target.?creationPolicy.orValue('Owner') != 'Owner' || self.?target.?manifest.hasValue() ||
          cel.bind(name, self.?target.?name.orValue(object.metadata.name), !others.exists(o,
            o.metadata.namespace == object.metadata.namespace &&
            o.spec.?target.?name.orValue(o.metadata.name) == name &&
            o.spec.?target.?creationPolicy.orValue('Owner') == 'Owner' && !o.spec.?target.?manifest.hasValue()))
        says: >-
          makes the Secret `{{ self.?target.?name.orValue(object.metadata.name) }}`, as another ExternalSecret does.
          Only one can own it, and the other fails
    formats:
      spec.refreshInterval: duration
      spec.target.template.data.*: go-template
      spec.dataFrom[].find.name.regexp: regex
      spec.dataFrom[].rewrite[].regexp.source: regex
    fields:
      v1, v1beta1: |
        spec:
          data:
            - remoteRef!: &remoteRef
                conversionStrategy: Default|Unicode
                decodingStrategy: Auto|Base64|Base64URL|None
                key! property version: string
                metadataPolicy: None|Fetch
                nullBytePolicy: Ignore|Fail
              secretKey!: string
              sourceRef: {generatorRef storeRef: any}
          dataFrom:
            - extract: *remoteRef
              find:
                conversionStrategy: Default|Unicode
                decodingStrategy: Auto|Base64|Base64URL|None
                name: {regexp: string}
                nullBytePolicy: Ignore|Fail
                path: string
                tags: labels
              rewrite: any
              sourceRef: {generatorRef storeRef: any}
          refreshInterval: string
          refreshPolicy: CreatedOnce|Periodic|OnChange
          secretStoreRef: {kind: SecretStore|ClusterSecretStore, name: string}
          syncWindows: any
          target:
            creationPolicy: Owner|Orphan|Merge|None|CreateOrMerge
            deletionPolicy: Delete|Merge|Retain
            immutable: boolean
            manifest: {apiVersion! kind!: string}
            name: string
            template:
              data: labels
              engineVersion: v2|v1
              mergePolicy: Replace|Merge
              metadata: {annotations labels: labels, finalizers: [string]}
              templateFrom: any
              type: string
  ClusterExternalSecret:
    references:
      - {at: spec.externalSecretSpec.secretStoreRef, to: SecretStore, or: [ClusterSecretStore], namespace: "*"}
    makes:
      - kind: Secret
        name: "{spec.externalSecretSpec.target.name ?? spec.externalSecretName ?? metadata.name}"
        namespace: "*"
      - {kind: ExternalSecret, name: "{spec.externalSecretName ?? metadata.name}", namespace: "*"}
    formats:
      spec.refreshTime: duration
      spec.externalSecretSpec.refreshInterval: duration
      spec.externalSecretSpec.target.template.data.*: go-template
  PushSecret:
    references:
      - {at: "spec.secretStoreRefs[]", to: SecretStore, or: [ClusterSecretStore], otherwise: nothing is pushed}
      - {at: spec.selector.secret, to: Secret, minor: true, otherwise: nothing is pushed}
    formats: {spec.refreshInterval: duration}
---
- finds: [leave out the namespace `shop`, uses `pass`, as another ExternalSecret does, has no store, another namespace]
  change: |2
     apiVersion: external-secrets.io/v1
     kind: ClusterSecretStore
     metadata: {name: vault}
     spec:
       provider: {fake: {data: []}}
    +  conditions: [{namespaces: [search]}]
     ---
     apiVersion: external-secrets.io/v1
     kind: ExternalSecret
     metadata: {name: shop, namespace: shop}
     spec:
       secretStoreRef: {kind: ClusterSecretStore, name: vault}
       data: [{secretKey: user, remoteRef: {key: shop}}]
       target:
         template:
           data:
             user: "{{ .user | upper }}"
    +        login: "{{ .user }}:{{ .pass }}"
    +---
    +apiVersion: external-secrets.io/v1
    +kind: ExternalSecret
    +metadata: {name: more, namespace: shop}
    +spec:
    +  target: {name: shop}
    +  data: [{secretKey: user, remoteRef: {key: shop}}]
    +---
    +apiVersion: external-secrets.io/v1
    +kind: SecretStore
    +metadata: {name: own, namespace: shop}
    +spec: {provider: {doppler: {auth: {secretRef: {dopplerToken: {name: login, key: token, namespace: vault}}}}}}
- finds: [needs `data` or `dataFrom`, which another item fills too, exactly one provider, Secret `login` is gone]
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: login}
    +metadata: {name: doppler}
     ---
     apiVersion: external-secrets.io/v1
     kind: SecretStore
     metadata: {name: own}
     spec:
       provider:
         doppler: {auth: {secretRef: {dopplerToken: {name: login, key: token}}}}
    +    fake: {data: []}
    +---
    +apiVersion: external-secrets.io/v1
    +kind: ExternalSecret
    +metadata: {name: empty}
    +spec: {secretStoreRef: {name: own}}
    +---
    +apiVersion: external-secrets.io/v1
    +kind: ExternalSecret
    +metadata: {name: twice}
    +spec:
    +  secretStoreRef: {name: own}
    +  data: [{secretKey: user, remoteRef: {key: a}}, {secretKey: user, remoteRef: {key: b}}]
    +---
    +apiVersion: external-secrets.io/v1
    +kind: ExternalSecret
    +metadata: {name: shop}
    +spec:
    +  secretStoreRef: {name: own}
    +  target: {creationPolicy: Merge, deletionPolicy: Delete}
    +  dataFrom: [{extract: {key: shop}, find: {path: shop}}]
