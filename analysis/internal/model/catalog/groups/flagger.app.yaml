group: flagger.app
sources:
  - https://github.com/fluxcd/flagger/blob/main/artifacts/flagger/crd.yaml
  - https://github.com/fluxcd/flagger/tree/main/pkg/canary
kinds:
  MetricTemplate, AlertProvider: {passive: true, keptInGit: true}
  Canary:
    makes:
      - kind: Service
        name:
          - "{spec.service.name ?? spec.targetRef.name}"
          - "{spec.service.name ?? spec.targetRef.name}-primary"
          - "{spec.service.name ?? spec.targetRef.name}-canary"
      - kind: Deployment.apps
        name: "{spec.targetRef.name}-primary"
        if: "object.spec.targetRef.kind == 'Deployment'"
    references:
      - {at: spec.targetRef, to: Deployment.apps, or: [DaemonSet], otherwise: nothing is released}
      - at: spec.autoscalerRef
        to: HorizontalPodAutoscaler.autoscaling
        or: [ScaledObject]
        minor: true
        otherwise: it is not scaled
      - at: "spec.analysis.metrics[].templateRef"
        to: MetricTemplate
        namespace: namespace
        otherwise: every release is rolled back
      - at: "spec.analysis.alerts[].providerRef"
        to: AlertProvider
        namespace: namespace
        minor: true
        otherwise: no alert is sent
    formats: {spec.analysis.interval: duration}
---
- finds: MetricTemplate `errors` is gone
  change: |2
     apiVersion: flagger.app/v1beta1
     kind: MetricTemplate
    -metadata: {name: errors}
    +metadata: {name: failures}
     ---
     apiVersion: flagger.app/v1beta1
     kind: Canary
     metadata: {name: shop}
     spec: {analysis: {metrics: [{name: errors, templateRef: {name: errors}}]}}
