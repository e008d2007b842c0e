group: grafana.integreatly.org
sources:
  - https://grafana.github.io/grafana-operator/docs/api/
  - https://github.com/grafana/grafana-operator/tree/master/config/crd/bases
  - https://github.com/grafana/grafana-operator/tree/master/controllers
kinds:
  Grafana:
    makes:
      - {kind: Service, name: ["{metadata.name}-service", "{metadata.name}-alerting"]}
      - {kind: Secret, name: "{metadata.name}-admin-credentials"}
      - {kind: Deployment.apps, name: "{metadata.name}-deployment"}
      - {kind: ServiceAccount, name: "{metadata.name}-sa"}
      - {kind: PersistentVolumeClaim, name: "{metadata.name}-pvc", if: has(object.spec.persistentVolumeClaim)}
    references:
      - {at: spec.persistentVolumeClaim.spec.storageClassName, to: StorageClass.storage.k8s.io}
      - {at: "spec.deployment.spec.template.spec.containers[].env[].valueFrom.secretKeyRef", to: Secret, keys: key}
      - {at: "spec.deployment.spec.template.spec.containers[].envFrom[].secretRef", to: Secret}
      - at: spec.external.apiKey|adminUser|adminPassword
        to: Secret
        keys: key
        minor: true
        otherwise: the operator cannot log in
  GrafanaNotificationPolicy, GrafanaNotificationTemplate, GrafanaMuteTiming, GrafanaLibraryPanel: {passive: true}
  GrafanaDashboard, GrafanaDatasource, GrafanaFolder, GrafanaAlertRuleGroup, GrafanaContactPoint:
    passive: true
    references:
      - {at: spec.folderRef|parentFolderRef, to: GrafanaFolder, <<: &minor {minor: true, otherwise: Grafana lacks it}}
      - {at: [spec.configMapRef, "spec.valuesFrom[].valueFrom.configMapKeyRef"], to: ConfigMap, keys: key, <<: *minor}
      - {at: "spec.valuesFrom[].valueFrom.secretKeyRef", to: Secret, keys: key, <<: *minor}
    formats: {spec.resyncPeriod|contentCacheDuration: duration}
    checks:
      - at: spec.instanceSelector
        with: [Grafana]
        rule: >-
          cel.bind(near, others.filter(g,
              parent.?allowCrossNamespaceImport.orValue(false) || g.metadata.namespace == object.metadata.namespace),
            near.size() == 0 || near.exists(g, selects(self, g.metadata.?labels.orValue({}))))
        says: matches no Grafana in git that it can reach, so none gets it
      - at: spec.instanceSelector
        with: [Grafana]
        rule: >-
          parent.?allowCrossNamespaceImport.orValue(false) ||
          others.exists(g, g.metadata.namespace == object.metadata.namespace) ||
          !others.exists(g, selects(self, g.metadata.?labels.orValue({})))
        says: matches only a Grafana of another namespace, which needs `allowCrossNamespaceImport`
      - at: spec.instanceSelector|uid
        by: definition
        varies: true
        rule: self == oldSelf
        says: cannot change, so the object must be deleted and made again
      - at: spec.allowCrossNamespaceImport
        by: definition
        varies: true
        rule: self || !oldSelf
        says: cannot be turned off, so the object must be deleted and made again
      - at: spec
        by: definition
        rule: self.filter(k, k in ['folder', 'folderRef', 'folderUID']).size() <= 1
        says: takes only one of `folder`, `folderRef` and `folderUID`
  GrafanaDashboard:
    formats: {spec.json: json}
    fields:
      v1beta1: |
        spec:
          allowCrossNamespaceImport suspend: boolean
          configMapRef: SecretKeySelector
          contentCacheDuration folder folderRef folderUID gzipJson json jsonnet resyncPeriod: string
          uid url: string
          instanceSelector!: LabelSelector
          urlAuthorization: {basicAuth: any}
          datasources: [{datasourceName! inputName!: string}]
          envFrom: [{configMapKeyRef secretKeyRef: SecretKeySelector}]
          envs: [{name! value: string, valueFrom: any}]
          grafanaCom: {id! revision: integer}
          jsonnetLib: {fileName! gzipJsonnetProject!: string, jPath: [string]}
          oci: {insecurePlainHTTP: boolean, path! reference!: string, pullSecretRef: any}
          plugins: [{name! version!: string}]
          publicSharing: {accessToken: string, annotationsEnabled enabled timeSelectionEnabled: boolean}
          variables: [{name! value!: string}]
  GrafanaDatasource:
    fields:
      v1beta1: |
        spec:
          allowCrossNamespaceImport suspend: boolean
          instanceSelector!: LabelSelector
          resyncPeriod uid: string
          datasource:
            access basicAuthUser database name type uid url user: string
            basicAuth editable isDefault: boolean
            jsonData secureJsonData: any
            orgId: integer
          plugins: [{name! version!: string}]
          valuesFrom: [{targetPath!: string, valueFrom!: {configMapKeyRef secretKeyRef: SecretKeySelector}}]
  GrafanaFolder:
    formats: {spec.permissions: json}
    fields:
      v1beta1: |
        spec:
          allowCrossNamespaceImport suspend: boolean
          instanceSelector!: LabelSelector
          parentFolderRef parentFolderUID permissions resyncPeriod title uid: string
  GrafanaAlertRuleGroup:
    checks:
      - at: spec.rules[].condition
        by: controller
        rule: self == '' || has(parent.record) || parent.data.exists(query, query.refId == self)
        says: is `{{ self }}`, which no query has as its `refId`, so Grafana refuses the group
---
- finds: [cannot change, cannot be turned off, takes only one of, no query has as its `refId`]
  change: |2
     apiVersion: grafana.integreatly.org/v1beta1
     kind: GrafanaDashboard
     metadata: {name: shop}
     spec:
       instanceSelector: {}
    -  uid: shop
    -  allowCrossNamespaceImport: true
    +  uid: store
    +  allowCrossNamespaceImport: false
       json: "{}"
    +---
    +apiVersion: grafana.integreatly.org/v1beta1
    +kind: GrafanaAlertRuleGroup
    +metadata: {name: shop}
    +spec:
    +  folderRef: shop
    +  folderUID: shop
    +  rules: [{condition: B, data: [{refId: A}]}]
- finds: [matches no Grafana in git, needs `allowCrossNamespaceImport`]
  change: |2
     apiVersion: grafana.integreatly.org/v1beta1
     kind: Grafana
     metadata: {name: main, namespace: grafana, labels: {dashboards: main}}
    +---
    +apiVersion: grafana.integreatly.org/v1beta1
    +kind: GrafanaFolder
    +metadata: {name: shop, namespace: shop}
    +spec: {instanceSelector: {matchLabels: {dashboards: main}}}
    +---
    +apiVersion: grafana.integreatly.org/v1beta1
    +kind: GrafanaFolder
    +metadata: {name: search, namespace: grafana}
    +spec: {instanceSelector: {matchLabels: {dashboards: shared}}}
