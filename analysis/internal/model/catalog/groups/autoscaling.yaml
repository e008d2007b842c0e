group: autoscaling
sources:
  - https://github.com/kubernetes/api/tree/master/autoscaling
kinds:
  HorizontalPodAutoscaler:
    references:
      - {at: spec.scaleTargetRef, to: Deployment.apps, or: [StatefulSet, Rollout], blocking: true}
