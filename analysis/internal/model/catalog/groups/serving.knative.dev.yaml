group: serving.knative.dev
sources:
  - https://github.com/knative/serving/tree/main/pkg/apis/serving
kinds:
  Service, Configuration:
    references:
      - {at: "spec.template.spec.containers[].env[].valueFrom.secretKeyRef", to: Secret, keys: key}
      - {at: "spec.template.spec.containers[].env[].valueFrom.configMapKeyRef", to: ConfigMap, keys: key}
      - {at: "spec.template.spec.containers[].envFrom[].secretRef", to: Secret}
      - {at: "spec.template.spec.containers[].envFrom[].configMapRef", to: ConfigMap}
      - {at: spec.template.spec.serviceAccountName, to: ServiceAccount}
  Service, Route:
    checks:
      - at: spec.traffic
        by: webhook
        rule: self.size() == 0 || self.map(share, lists.range(share.?percent.orValue(0))).flatten().size() == 100
        says: has shares that do not add up to 100
  DomainMapping: {scope: Namespaced}
---
- finds: do not add up to 100
  change: |2
     apiVersion: serving.knative.dev/v1
     kind: Service
     metadata: {name: shop}
     spec:
       template: {spec: {containers: [{image: "shop:1.4"}]}}
       traffic:
         - {revisionName: shop-00001, percent: 100}
    +    - {latestRevision: true, percent: 10}
