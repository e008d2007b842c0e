group: projectcontour.io
sources:
  - https://github.com/projectcontour/contour/blob/main/apis/projectcontour/v1/httpproxy.go
  - https://github.com/datreeio/CRDs-catalog/tree/main/projectcontour.io
kinds:
  TLSCertificateDelegation, ContourConfiguration, ExtensionService: {passive: true}
  ContourDeployment: {}
  HTTPProxy:
    passive: true
    references:
      - {at: ["spec.routes[].services[]", "spec.tcpproxy.services[]"], to: Service, port: port}
      - {at: "spec.includes[]", to: HTTPProxy, namespace: namespace, otherwise: those routes answer with an error}
      - at: [spec.virtualhost.tls.secretName, spec.virtualhost.tls.clientValidation.caSecret]
        form: qualified
        to: Secret
        otherwise: &invalid Contour does not serve the host
      - at: spec.virtualhost.authorization.extensionRef
        to: ExtensionService
        namespace: namespace
        otherwise: *invalid
---
- finds: "8080"
  change: |2
     apiVersion: v1
     kind: Service
     metadata: {name: shop}
     spec: {ports: [{port: 80}]}
     ---
     apiVersion: projectcontour.io/v1
     kind: HTTPProxy
     metadata: {name: shop}
    -spec: {routes: [{services: [{name: shop, port: 80}]}]}
    +spec: {routes: [{services: [{name: shop, port: 8080}]}]}
