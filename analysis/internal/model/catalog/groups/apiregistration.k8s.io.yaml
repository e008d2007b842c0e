group: apiregistration.k8s.io
sources:
  - https://github.com/kubernetes/kubernetes/tree/master/staging/src/k8s.io/kube-aggregator/pkg/apis/apiregistration
kinds:
  APIService:
    scope: Cluster
    references:
      - {at: spec.service, to: Service, namespace: namespace, port: port}
