group: nginx.ingress.kubernetes.io
sources:
  - https://github.com/kubernetes/ingress-nginx/tree/main/internal/ingress/annotations
extends:
  Ingress.networking.k8s.io:
    references:
      - at: metadata.annotations.nginx\.ingress\.kubernetes\.io/auth-secret
        if: "'nginx.ingress.kubernetes.io/auth-type' in parent"
        form: qualified
        to: Secret
        otherwise: nginx refuses its requests
      # These two must have a namespace.
      - at:
          - metadata.annotations.nginx\.ingress\.kubernetes\.io/auth-tls-secret
          - metadata.annotations.nginx\.ingress\.kubernetes\.io/proxy-ssl-secret
        if: self.contains('/')
        form: qualified
        to: Secret
        otherwise: nginx refuses its requests
      - at: metadata.annotations.nginx\.ingress\.kubernetes\.io/default-backend
        to: Service
        minor: true
        otherwise: nginx serves its own error pages
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: login}
    +metadata: {name: other}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata:
       name: shop
       annotations: {nginx.ingress.kubernetes.io/auth-type: basic, nginx.ingress.kubernetes.io/auth-secret: login}
     spec: {defaultBackend: {service: {name: shop, port: {number: 80}}}}
