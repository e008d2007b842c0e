group: autoscaling.k8s.io
sources:
  - https://github.com/kubernetes/autoscaler/tree/master/vertical-pod-autoscaler/pkg/admission-controller
kinds:
  VerticalPodAutoscaler:
    passive: true
    references:
      - at: spec.targetRef
        to: Deployment.apps
        or: [StatefulSet, DaemonSet, CronJob, Rollout]
        minor: true
        otherwise: it recommends nothing
    checks:
      - at: spec.resourcePolicy.containerPolicies[].minAllowed
        by: webhook
        # The webhook is not installed where only recommendations are wanted.
        varies: true
        rule: self.all(k, quantity(string(self[k])).compareTo(quantity(string(parent.maxAllowed[k]))) <= 0)
        says: is above `maxAllowed`
---
- finds: is above `maxAllowed`
  change: |2
     apiVersion: autoscaling.k8s.io/v1
     kind: VerticalPodAutoscaler
     metadata: {name: shop}
     spec:
       targetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
       resourcePolicy:
         containerPolicies:
    -      - {containerName: shop, minAllowed: {cpu: 1}, maxAllowed: {cpu: 2}}
    +      - {containerName: shop, minAllowed: {cpu: 1}, maxAllowed: {cpu: 500m}}
