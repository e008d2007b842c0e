group: certificates.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/certificates
kinds:
  CertificateSigningRequest, ClusterTrustBundle: {scope: Cluster}
