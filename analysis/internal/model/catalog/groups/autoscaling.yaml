group: autoscaling
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/workload-resources/
kinds:
  HorizontalPodAutoscaler:
    references:
      - {at: spec.scaleTargetRef, to: Deployment.apps, or: [StatefulSet, Rollout], blocking: true}
