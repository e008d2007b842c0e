group: elasticsearch.k8s.elastic.co
sources:
  - https://github.com/elastic/cloud-on-k8s/tree/main/pkg/apis/elasticsearch/v1
kinds:
  Elasticsearch:
    holdsData: object.spec.?volumeClaimDeletePolicy.orValue('') != 'DeleteOnScaledownOnly'
    makes:
      - kind: Service
        name:
          - "{metadata.name}-es-http"
          - "{metadata.name}-es-internal-http"
          - "{metadata.name}-es-transport"
          - "{metadata.name}-es-{spec.nodeSets[].name}"
      - {kind: Secret, name: "{metadata.name}-es-elastic-user", keys: "['elastic']"}
      - kind: Secret
        name:
          - "{metadata.name}-es-http-certs-public"
          - "{metadata.name}-es-http-certs-internal"
          - "{metadata.name}-es-http-ca-internal"
          - "{metadata.name}-es-transport-certs-public"
    references:
      - at: "spec.nodeSets[].volumeClaimTemplates[].spec.storageClassName"
        to: StorageClass.storage.k8s.io
        blocking: true
      - at: [spec.http.tls.certificate.secretName, "spec.secureSettings[].secretName"]
        to: Secret
        minor: true
        otherwise: it runs without those settings
---
- finds: Secret `orders-es-elastic-user`
  change: |2
     apiVersion: elasticsearch.k8s.elastic.co/v1
     kind: Elasticsearch
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {version: 8.15.0}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - name: shop
           image: shop:1.4
           envFrom: [{secretRef: {name: orders-es-elastic-user}}]
