group: apiregistration.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/cluster-resources/
kinds:
  APIService:
    scope: Cluster
    references:
      - {at: spec.service, to: Service, namespace: namespace, port: port}
