group: networking.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/networking
kinds:
  IngressClass, IPAddress, ServiceCIDR: {scope: Cluster}
  IngressClass: {keptInGit: true}
  NetworkPolicy:
    selects: {at: spec.podSelector, otherwise: it applies to nothing}
  Ingress:
    passive: true
    references:
      - {at: spec.ingressClassName, to: IngressClass}
      - at: [spec.defaultBackend.service, "spec.rules[].http.paths[].backend.service"]
        to: Service
        port: port.*
        # The AWS load balancer controller reads such a backend as the name of an annotation.
        if: self.?port.?name.orValue('') != 'use-annotation'
      - {at: "spec.tls[].secretName", to: Secret}
