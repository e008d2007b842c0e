group: integreatly.org
sources:
  - https://github.com/grafana/grafana-operator/tree/v4/api/integreatly/v1alpha1
kinds:
  Grafana:
    makes:
      - {kind: Service, name: [grafana-service, "{spec.service.name}"]}
      - {kind: Secret, name: grafana-admin-credentials}
      - {kind: ServiceAccount, name: grafana-serviceaccount}
      - {kind: Deployment.apps, name: grafana-deployment}
    references:
      - {at: "spec.secrets[]", to: Secret}
      - {at: "spec.configMaps[]", to: ConfigMap}
  GrafanaDataSource, GrafanaFolder, GrafanaNotificationChannel: {passive: true}
  GrafanaDashboard:
    passive: true
    references:
      - {at: spec.configMapRef, to: ConfigMap, keys: key, minor: true, otherwise: Grafana lacks it}
    formats: {spec.json: json}
---
- finds: ConfigMap `shop` is gone
  change: |2
     apiVersion: v1
     kind: ConfigMap
    -metadata: {name: shop}
    +metadata: {name: store}
     data: {shop.json: "{}"}
     ---
     apiVersion: integreatly.org/v1alpha1
     kind: GrafanaDashboard
     metadata: {name: shop}
     spec: {configMapRef: {name: shop, key: shop.json}}
