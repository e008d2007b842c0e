group: apiextensions.k8s.io
sources:
  - https://github.com/kubernetes/apiextensions-apiserver/tree/master/pkg/apis/apiextensions
kinds:
  CustomResourceDefinition: {scope: Cluster}
