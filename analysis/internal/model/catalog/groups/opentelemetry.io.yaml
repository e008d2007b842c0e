group: opentelemetry.io
sources:
  - https://github.com/open-telemetry/opentelemetry-operator/tree/main/internal/naming
kinds:
  Instrumentation: {passive: true}
  OpenTelemetryCollector:
    makes:
      - kind: Service
        name:
          - "{metadata.name}-collector"
          - "{metadata.name}-collector-headless"
          - "{metadata.name}-collector-monitoring"
          - "{metadata.name}-collector-extension"
          - "{metadata.name}-targetallocator"
      - {kind: ServiceAccount, name: ["{metadata.name}-collector", "{metadata.name}-targetallocator"]}
    references:
      - {at: spec.serviceAccount, to: ServiceAccount}
      - {at: "spec.env[].valueFrom.secretKeyRef", to: Secret, keys: key}
      - {at: "spec.envFrom[].secretRef", to: Secret}
---
- finds: Service `main-collector`
  change: |2
     apiVersion: opentelemetry.io/v1beta1
     kind: OpenTelemetryCollector
    -metadata: {name: main}
    +metadata: {name: traces}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata: {name: traces}
     spec: {defaultBackend: {service: {name: main-collector, port: {number: 4318}}}}
