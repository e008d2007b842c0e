group: service.beta.openshift.io
sources:
  - https://github.com/openshift/service-ca-operator
extends:
  Service:
    makes:
      - kind: Secret
        name: '{metadata.annotations.service\.beta\.openshift\.io/serving-cert-secret-name}'
      - kind: Secret
        name: '{metadata.annotations.service\.alpha\.openshift\.io/serving-cert-secret-name}'
---
- finds: Secret `shop-tls` is gone
  change: |2
     apiVersion: v1
     kind: Service
     metadata:
       name: shop
    -  annotations: {service.beta.openshift.io/serving-cert-secret-name: shop-tls}
     spec: {ports: [{port: 443}]}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers: [{name: shop, image: "shop:1.4"}]
       volumes: [{name: tls, secret: {secretName: shop-tls}}]
