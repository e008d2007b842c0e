group: ricoberger.de
sources:
  - https://github.com/ricoberger/vault-secrets-operator
kinds:
  VaultSecret:
    passive: true
    makes:
      - kind: Secret
        name: "{metadata.name}"
        # Templates replace the fetched keys.
        keys: "has(object.spec.templates) ? object.spec.templates.map(k, k) : object.spec.?keys.orValue([])"
        moreKeysIf: >-
          object.spec.?reconcileStrategy.orValue('') == 'Merge' || object.spec.?secretEngine.orValue('kv') != 'kv'
---
- finds: "`user`"
  change: |2
     apiVersion: ricoberger.de/v1alpha1
     kind: VaultSecret
     metadata: {name: login}
    -spec: {path: kv/shop, type: Opaque, keys: [user, password]}
    +spec: {path: kv/shop, type: Opaque, keys: [password]}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - {name: shop, image: "shop:1.4", env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: user}}}]}
