group: helm.toolkit.fluxcd.io
sources:
  - https://github.com/fluxcd/helm-controller/tree/main/api
kinds:
  HelmRelease:
    passive: true
    unordered: [spec.dependsOn]
    references:
      - at: spec.chart.spec.sourceRef
        to: HelmRepository.source.toolkit.fluxcd.io
        or: [GitRepository, Bucket]
        namespace: namespace
      - at: spec.chartRef
        to: OCIRepository.source.toolkit.fluxcd.io
        or: [HelmChart, ExternalArtifact]
        namespace: namespace
      - {at: "spec.valuesFrom[]", to: ConfigMap, or: [Secret], keys: valuesKey}
      # With a kubeconfig, it is an account of the other cluster.
      - {at: spec.serviceAccountName, to: ServiceAccount, if: "!has(parent.kubeConfig)"}
      - {at: spec.kubeConfig.secretRef, to: Secret, keys: key}
      - {at: spec.kubeConfig.configMapRef, to: ConfigMap}
      - {at: spec.chart.spec.verify.secretRef, to: Secret}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: login}
    +metadata: {name: other}
     ---
     apiVersion: helm.toolkit.fluxcd.io/v2
     kind: HelmRelease
     metadata: {name: shop}
     spec:
       interval: 1h
       chartRef: {kind: OCIRepository, name: shop}
       kubeConfig: {secretRef: {name: login}}
