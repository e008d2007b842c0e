group: helm.toolkit.fluxcd.io
sources:
  - https://fluxcd.io/flux/components/helm/helmreleases/
kinds:
  HelmRelease:
    passive: true
    unordered: [spec.dependsOn]
    references:
      - at: spec.chart.spec.sourceRef
        to: HelmRepository.source.toolkit.fluxcd.io
        or: [GitRepository, Bucket, OCIRepository]
        namespace: namespace
      - at: spec.chartRef
        to: OCIRepository.source.toolkit.fluxcd.io
        or: [HelmChart, HelmRepository]
        namespace: namespace
      - {at: "spec.valuesFrom[]", to: ConfigMap, or: [Secret], keys: valuesKey}
      - {at: spec.serviceAccountName, to: ServiceAccount}
