group: telemetry.istio.io
sources:
  - https://github.com/istio/api/blob/master/kubernetes/customresourcedefinitions.gen.yaml
  - https://github.com/istio/istio/blob/master/pkg/config/validation/validation.go
kinds:
  Telemetry:
    passive: true
    checks:
      - at: spec.tracing[].randomSamplingPercentage
        by: webhook
        rule: self >= 0 && self <= 100
        says: is {{ self }}, and must be from 0 to 100
    fields:
      v1, v1alpha1: |
        spec:
          accessLogging:
            - disabled: boolean
              filter: {expression: string}
              match: {mode: CLIENT_AND_SERVER|CLIENT|SERVER}
              providers: [{name!: string}]
          metrics: [{overrides: any, providers: [{name!: string}], reportingInterval: string}]
          selector: {matchLabels: labels}
          targetRef: {group kind! name! namespace: string}
          targetRefs: [{group kind! name! namespace: string}]
          tracing:
            - customTags: any
              disableContextPropagation disableSpanReporting enableIstioTags: boolean
              useRequestIdForTraceSampling: boolean
              match: {mode: CLIENT_AND_SERVER|CLIENT|SERVER}
              providers: [{name!: string}]
              randomSamplingPercentage: number
---
- finds: must be from 0 to 100
  change: |2
     apiVersion: telemetry.istio.io/v1
     kind: Telemetry
     metadata: {name: mesh}
    -spec: {tracing: [{randomSamplingPercentage: 10}]}
    +spec: {tracing: [{randomSamplingPercentage: 1000}]}
