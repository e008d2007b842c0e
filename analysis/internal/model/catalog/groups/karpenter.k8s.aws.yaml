group: karpenter.k8s.aws
sources:
  - TODO
kinds:
  EC2NodeClass: {scope: Cluster}
