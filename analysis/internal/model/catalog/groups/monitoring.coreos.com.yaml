group: monitoring.coreos.com
sources:
  - TODO
kinds:
  ServiceMonitor, PodMonitor, PrometheusRule: {passive: true}
  ServiceMonitor:
    selects:
      at: spec.selector
      among: Service
      namespaces: spec.namespaceSelector
      ports: spec.endpoints[].port
      otherwise: nothing is scraped
    references:
      - {at: ["spec.endpoints[].basicAuth.*", "spec.endpoints[].authorization.credentials"], to: Secret, keys: key}
  PodMonitor:
    selects:
      at: spec.selector
      namespaces: spec.namespaceSelector
      ports: spec.podMetricsEndpoints[].port
      otherwise: nothing is scraped
    references:
      - {at: "spec.podMetricsEndpoints[].basicAuth.*", to: Secret, keys: key}
  ServiceMonitor, PodMonitor:
    formats:
      spec.endpoints|podMetricsEndpoints[].interval|scrapeTimeout: prometheus-duration
      spec.endpoints|podMetricsEndpoints[].relabelings|metricRelabelings[].regex: regex
  Probe, ScrapeConfig:
    formats:
      spec.interval|scrapeInterval|scrapeTimeout: prometheus-duration
      spec.relabelings|metricRelabelings[].regex: regex
      spec.targets.*.relabelingConfigs[].regex: regex
  Prometheus, Alertmanager:
    references:
      - {at: spec.serviceAccountName, to: ServiceAccount}
      - {at: "spec.secrets[]", to: Secret}
      - {at: "spec.configMaps[]", to: ConfigMap}
      - {at: spec.additionalScrapeConfigs, to: Secret, keys: key}
