group: keda.sh
sources:
  - TODO
kinds:
  "*": {passive: true}
  ClusterTriggerAuthentication: {scope: Cluster}
  ScaledObject:
    references:
      - {at: spec.scaleTargetRef, to: Deployment.apps, or: [StatefulSet, Rollout], blocking: true}
