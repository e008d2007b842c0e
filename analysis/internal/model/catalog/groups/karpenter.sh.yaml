group: karpenter.sh
sources:
  - TODO
kinds:
  NodePool, Provisioner: {scope: Cluster}
