group: certificates.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
kinds:
  CertificateSigningRequest, ClusterTrustBundle: {scope: Cluster}
