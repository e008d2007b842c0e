group: kibana.k8s.elastic.co
sources:
  - https://github.com/elastic/cloud-on-k8s/tree/main/pkg/apis/kibana/v1
kinds:
  Kibana:
    makes:
      - {kind: Service, name: "{metadata.name}-kb-http"}
      - {kind: Secret, name: "{metadata.name}-kb-http-certs-public"}
      - {kind: Deployment.apps, name: "{metadata.name}-kb"}
    references:
      - at: spec.elasticsearchRef
        to: Elasticsearch.elasticsearch.k8s.elastic.co
        namespace: namespace
        otherwise: it does not start
---
- finds: Service `orders-kb-http`
  change: |2
     apiVersion: kibana.k8s.elastic.co/v1
     kind: Kibana
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {version: 8.15.0}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata: {name: shop}
     spec: {defaultBackend: {service: {name: orders-kb-http, port: {number: 80}}}}
