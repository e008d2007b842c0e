group: monitoring.coreos.com
sources:
  - https://prometheus-operator.dev/docs/api-reference/api/
  - https://github.com/prometheus-operator/prometheus-operator/tree/main/example/prometheus-operator-crd
  - https://github.com/prometheus-operator/prometheus-operator/tree/main/pkg/prometheus
  - https://github.com/prometheus-operator/prometheus-operator/tree/main/pkg/alertmanager/validation
kinds:
  ServiceMonitor, PodMonitor, PrometheusRule, Probe, ScrapeConfig, AlertmanagerConfig: {passive: true}
  ServiceMonitor, PodMonitor:
    references:
      - at:
          - spec.endpoints|podMetricsEndpoints[].basicAuth.*
          - spec.endpoints|podMetricsEndpoints[].bearerTokenSecret
          - spec.endpoints|podMetricsEndpoints[].**.credentials|clientSecret|keySecret|secret
        <<: &secret {to: Secret, keys: key, minor: true, otherwise: nothing is scraped}
      - at: spec.endpoints|podMetricsEndpoints[].**.configMap
        <<: &configMap {to: ConfigMap, keys: key, minor: true, otherwise: nothing is scraped}
    formats:
      spec.endpoints|podMetricsEndpoints[].interval|scrapeTimeout: prometheus-duration
      spec.endpoints|podMetricsEndpoints[].relabelings|metricRelabelings[].regex: regex
    checks:
      - at: spec.endpoints|podMetricsEndpoints[].scrapeTimeout
        <<: &timeout
          by: controller
          rule: duration(self) <= duration(parent.?interval.or(parent.?scrapeInterval).value())
          says: is longer than the time between scrapes, so the operator drops the whole object and nothing is scraped
      - at: spec.selector
        with: [Prometheus, PrometheusAgent]
        rule: >-
          cel.bind(key, object.kind == 'PodMonitor' ? 'podMonitor' : 'serviceMonitor',
          cel.bind(servers, others.filter(p, key + 'Selector' in p.spec),
            servers.exists(p, selects(p.spec[key + 'Selector'], object.metadata.?labels.orValue({}))) ||
            !servers.exists(p, key + 'NamespaceSelector' in p.spec ? p.spec[key + 'NamespaceSelector'].size() == 0 :
              p.metadata.namespace == object.metadata.namespace)))
        says: has no effect, since no Prometheus in git selects a monitor with this one's labels
  Probe, ScrapeConfig:
    references:
      - at: [spec.**.basicAuth.*, spec.**.bearerTokenSecret|credentials|clientSecret|keySecret|secret]
        <<: *secret
      - {at: spec.**.configMap, <<: *configMap}
    formats:
      spec.interval|scrapeInterval|scrapeTimeout: prometheus-duration
      spec.relabelings|metricRelabelings[].regex: regex
      spec.targets.*.relabelingConfigs[].regex: regex
    checks:
      - {at: spec.scrapeTimeout, <<: *timeout}
  ServiceMonitor, PodMonitor, Probe, ScrapeConfig:
    checks:
      - at: &relabelings spec.**.relabelings|metricRelabelings|relabelingConfigs[]
        by: controller
        rule: >-
          has(self.targetLabel) || !(self.?action.orValue('replace').lowerAscii() in
            ['replace', 'hashmod', 'lowercase', 'uppercase', 'keepequal', 'dropequal'])
        says: lacks the `targetLabel` that its action needs, so the operator drops the whole object
      - at: *relabelings
        by: controller
        rule: >-
          !(self.action.lowerAscii() in ['labeldrop', 'labelkeep']) ||
          (self.?sourceLabels.orValue([]).size() == 0 && self.?targetLabel.orValue('') == '')
        says: names labels, but `{{ self.action }}` takes only a `regex`, so the operator drops the whole object
  ServiceMonitor:
    selects:
      at: spec.selector
      among: Service
      namespaces: spec.namespaceSelector
      ports: spec.endpoints[].port
      otherwise: nothing is scraped
    fields:
      v1: |
        spec!:
          attachMetadata: {node: boolean}
          bodySizeLimit fallbackScrapeProtocol jobLabel scrapeClass: string
          convertClassicHistogramsToNHCB scrapeClassicHistograms scrapeNativeHistograms: boolean
          keepDroppedTargets labelLimit labelNameLengthLimit labelValueLengthLimit: integer
          nativeHistogramBucketLimit sampleLimit targetLimit: integer
          nativeHistogramMinBucketFactor: quantity
          podTargetLabels scrapeProtocols targetLabels: [string]
          selector!: LabelSelector
          serviceDiscoveryRole: Endpoints|EndpointSlice
          endpoints!:
            - bearerTokenFile interval noProxy path port proxyUrl scrapeTimeout: string
              bearerTokenSecret: {key name: string, optional: boolean}
              enableHttp2 filterRunning followRedirects honorLabels honorTimestamps: boolean
              proxyFromEnvironment trackTimestampsStaleness: boolean
              oauth2: any
              params: {"*": [string]}
              scheme: http|https|HTTP|HTTPS
              targetPort: int-or-string
              authorization: {credentials: SecretKeySelector, type: string}
              basicAuth: {password username: SecretKeySelector}
              metricRelabelings relabelings:
                - action regex replacement separator targetLabel: string
                  modulus: integer
                  sourceLabels: [string]
              proxyConnectHeader: {"*": [SecretKeySelector]}
              tlsConfig:
                ca cert: any
                caFile certFile keyFile serverName: string
                insecureSkipVerify: boolean
                keySecret: SecretKeySelector
                maxVersion minVersion: TLS10|TLS11|TLS12|TLS13
          namespaceSelector: {any: boolean, matchNames: [string]}
          selectorMechanism: RelabelConfig|RoleSelector
  PodMonitor:
    selects:
      at: spec.selector
      namespaces: spec.namespaceSelector
      ports: spec.podMetricsEndpoints[].port
      otherwise: nothing is scraped
    fields:
      v1: |
        spec!:
          attachMetadata: {node: boolean}
          bodySizeLimit fallbackScrapeProtocol jobLabel scrapeClass: string
          convertClassicHistogramsToNHCB scrapeClassicHistograms scrapeNativeHistograms: boolean
          keepDroppedTargets labelLimit labelNameLengthLimit labelValueLengthLimit: integer
          nativeHistogramBucketLimit sampleLimit targetLimit: integer
          nativeHistogramMinBucketFactor: quantity
          podTargetLabels scrapeProtocols: [string]
          selector!: LabelSelector
          namespaceSelector: {any: boolean, matchNames: [string]}
          podMetricsEndpoints:
            - bearerTokenSecret: {key name: string, optional: boolean}
              enableHttp2 filterRunning followRedirects honorLabels honorTimestamps: boolean
              proxyFromEnvironment trackTimestampsStaleness: boolean
              interval noProxy path port proxyUrl scrapeTimeout: string
              oauth2 tlsConfig: any
              params: {"*": [string]}
              portNumber: integer
              scheme: http|https|HTTP|HTTPS
              targetPort: int-or-string
              authorization: {credentials: SecretKeySelector, type: string}
              basicAuth: {password username: SecretKeySelector}
              metricRelabelings relabelings:
                - action regex replacement separator targetLabel: string
                  modulus: integer
                  sourceLabels: [string]
              proxyConnectHeader: {"*": [SecretKeySelector]}
          selectorMechanism: RelabelConfig|RoleSelector
  Probe:
    checks:
      - at: spec.prober.url
        by: controller
        rule: "!self.matches('^https?://')"
        says: takes only a host and a port, so the operator drops the Probe. The scheme goes in `scheme`
    fields:
      v1: |
        spec!:
          bearerTokenSecret: {key name: string, optional: boolean}
          convertClassicHistogramsToNHCB enableHttp2 followRedirects scrapeClassicHistograms: boolean
          scrapeNativeHistograms: boolean
          fallbackScrapeProtocol interval jobName module scrapeClass scrapeTimeout: string
          keepDroppedTargets labelLimit labelNameLengthLimit labelValueLengthLimit: integer
          nativeHistogramBucketLimit sampleLimit targetLimit: integer
          nativeHistogramMinBucketFactor: quantity
          oauth2 tlsConfig: any
          scrapeProtocols: [string]
          authorization: {credentials: SecretKeySelector, type: string}
          basicAuth: {password username: SecretKeySelector}
          metricRelabelings:
            - &metricRelabelings
              action regex replacement separator targetLabel: string
              modulus: integer
              sourceLabels: [string]
          params: [{name!: string, values: [string]}]
          prober:
            noProxy path proxyUrl url!: string
            proxyFromEnvironment: boolean
            scheme: http|https|HTTP|HTTPS
            proxyConnectHeader: {"*": [SecretKeySelector]}
          targets:
            ingress:
              selector: LabelSelector
              namespaceSelector: {any: boolean, matchNames: [string]}
              relabelingConfigs: [*metricRelabelings]
            staticConfig: {labels: labels, static: [string], relabelingConfigs: [*metricRelabelings]}
  ScrapeConfig:
    fields:
      v1alpha1: |
        spec!:
          azureSDConfigs consulSDConfigs digitalOceanSDConfigs dnsSDConfigs dockerSDConfigs: any
          dockerSwarmSDConfigs ec2SDConfigs eurekaSDConfigs fileSDConfigs gceSDConfigs: any
          hetznerSDConfigs httpSDConfigs ionosSDConfigs kubernetesSDConfigs kumaSDConfigs: any
          lightSailSDConfigs linodeSDConfigs nomadSDConfigs oauth2 openstackSDConfigs: any
          ovhcloudSDConfigs puppetDBSDConfigs scalewaySDConfigs tlsConfig: any
          bodySizeLimit fallbackScrapeProtocol jobName metricsPath noProxy proxyUrl: string
          scrapeClass scrapeInterval scrapeTimeout: string
          convertClassicHistogramsToNHCB enableCompression enableHTTP2 honorLabels: boolean
          honorTimestamps proxyFromEnvironment scrapeClassicHistograms scrapeNativeHistograms: boolean
          trackTimestampsStaleness: boolean
          keepDroppedTargets labelLimit labelNameLengthLimit labelValueLengthLimit: integer
          nativeHistogramBucketLimit sampleLimit targetLimit: integer
          nameValidationScheme: UTF8|Legacy
          nativeHistogramMinBucketFactor: quantity
          params: {"*": [string]}
          scheme: http|https|HTTP|HTTPS
          scrapeProtocols: [string]
          authorization: {credentials: SecretKeySelector, type: string}
          basicAuth: {password username: SecretKeySelector}
          metricRelabelings relabelings:
            - action regex replacement separator targetLabel: string
              modulus: integer
              sourceLabels: [string]
          nameEscapingScheme: AllowUTF8|Underscores|Dots|Values
          proxyConnectHeader: {"*": [SecretKeySelector]}
          staticConfigs: [{labels: labels, targets: [string]}]
  PrometheusRule:
    fields:
      v1: |
        spec!:
          groups:
            - interval name! partial_response_strategy query_offset: string
              labels: labels
              limit: integer
              rules: [{alert for keep_firing_for record: string, annotations labels: labels, expr!: int-or-string}]
  AlertmanagerConfig:
    references:
      - at:
          - spec.receivers[].*[].apiURL|apiKey|urlSecret|webhookUrl|botToken|authPassword|authSecret|apiSecret
          - spec.receivers[].*[].routingKey|serviceKey|token|userKey
          - spec.receivers[].*[].httpConfig.basicAuth.*
          - spec.receivers[].*[].httpConfig.**.bearerTokenSecret|credentials|clientSecret|keySecret
        to: Secret
        keys: key
        # Some receivers have a plain URL under one of these keys.
        if: has(self.key)
        minor: true
        otherwise: none of its receivers is notified
    formats:
      spec.route.**.groupWait|groupInterval|repeatInterval: prometheus-duration
    checks:
      - at: spec.route.**.receiver
        by: controller
        rule: self == '' || object.spec.?receivers.orValue([]).exists(r, r.name == self)
        says: is `{{ self }}`, which `receivers` lacks, so none of this configuration is used
      - at: spec.route.**.muteTimeIntervals|activeTimeIntervals[]
        by: controller
        rule: >-
          (object.spec.?muteTimeIntervals.orValue([]) + object.spec.?timeIntervals.orValue([]))
            .exists(i, i.name == self)
        says: is `{{ self }}`, and no time interval has that name, so none of this configuration is used
      - at: ["spec.route.**.matchers[].value", "spec.inhibitRules[].sourceMatch|targetMatch[].value"]
        by: controller
        rule: >-
          !self.matches(r'\w\|\w|\.[*+]') || parent.?regex.orValue(false) ||
          parent.?matchType.orValue('=').contains('~')
        says: is a pattern, and is compared as plain text unless `matchType` is `=~` or `!~`
      - at: spec.receivers[].name
        by: controller
        rule: object.spec.receivers.filter(r, r.name == self).size() == 1
        says: is the name of two receivers, so none of this configuration is used
  Prometheus, PrometheusAgent, Alertmanager, ThanosRuler:
    references:
      - {at: spec.serviceAccountName, to: ServiceAccount}
      - {at: spec.serviceName, to: Service}
      - {at: spec.priorityClassName, to: PriorityClass.scheduling.k8s.io}
      - {at: spec.storage.volumeClaimTemplate.spec.storageClassName, to: StorageClass.storage.k8s.io}
      - {at: "spec.secrets[]", to: Secret}
      - {at: "spec.configMaps[]", to: ConfigMap}
      - at:
          - spec.additionalScrapeConfigs|additionalAlertManagerConfigs|additionalAlertRelabelConfigs
          - spec.objectStorageConfig|alertmanagersConfig|queryConfig
          - spec.thanos.objectStorageConfig
          - spec.remoteWrite|remoteRead[].basicAuth.*
          - spec.remoteWrite|remoteRead[].authorization.credentials
        to: Secret
        keys: key
    formats:
      spec.retention|scrapeInterval|scrapeTimeout|evaluationInterval: prometheus-duration
  Prometheus:
    references:
      - {at: "spec.alerting.alertmanagers[]", to: Service, namespace: namespace, otherwise: no alert is sent}
    makes:
      - {kind: Service, name: prometheus-operated, if: "!has(object.spec.serviceName)"}
      - {kind: StatefulSet.apps, name: ["prometheus-{metadata.name}", "prometheus-{metadata.name}-shard-*"]}
      - {kind: Secret, name: ["prometheus-{metadata.name}", "prometheus-{metadata.name}-web-config"]}
  PrometheusAgent:
    makes:
      - {kind: Service, name: prometheus-agent-operated, if: "!has(object.spec.serviceName)"}
      - {kind: StatefulSet.apps, name: ["prom-agent-{metadata.name}", "prom-agent-{metadata.name}-shard-*"]}
  Alertmanager:
    references:
      - {at: spec.alertmanagerConfiguration, to: AlertmanagerConfig, otherwise: it gets no configuration}
      - {at: spec.configSecret, to: Secret, minor: true, otherwise: it runs with no receivers}
    makes:
      - {kind: Service, name: alertmanager-operated, if: "!has(object.spec.serviceName)"}
      - {kind: StatefulSet.apps, name: "alertmanager-{metadata.name}"}
      - {kind: Secret, name: "alertmanager-{metadata.name}-generated"}
  ThanosRuler:
    makes:
      - {kind: Service, name: thanos-ruler-operated, if: "!has(object.spec.serviceName)"}
      - {kind: StatefulSet.apps, name: "thanos-ruler-{metadata.name}"}
---
- finds: [is longer than the time between scrapes, lacks the `targetLabel`, takes only a `regex`, takes only a host]
  change: |2
     apiVersion: monitoring.coreos.com/v1
     kind: Probe
     metadata: {name: shop}
     spec:
       interval: 30s
       bearerTokenSecret: {name: "", key: ""}
    -  scrapeTimeout: 30s
    +  scrapeTimeout: 1m
       targets: {staticConfig: {static: ["https://shop.example.com"]}}
    -  prober: {url: "probes.example.com:9115"}
    +  prober: {url: "http://probes.example.com:9115"}
       metricRelabelings:
         - {action: labeldrop, regex: pod}
    +    - {action: labeldrop, sourceLabels: [node]}
    +    - {sourceLabels: [instance], regex: shop}
- finds: [which `receivers` lacks, no time interval has that name, is the name of two receivers, no Prometheus in git]
  change: |2
     apiVersion: monitoring.coreos.com/v1alpha1
     kind: AlertmanagerConfig
     metadata: {name: shop}
     spec:
       route:
    -    receiver: chat
    +    receiver: pager
         routes:
           - receiver: chat
    +        muteTimeIntervals: [nights]
       receivers:
         - {name: chat, telegramConfigs: [{apiURL: "https://chat.example.com", chatID: 1, botTokenFile: /token}]}
    +    - name: mail
    +    - name: mail
     ---
     apiVersion: monitoring.coreos.com/v1
     kind: Prometheus
     metadata: {name: main}
     spec: {podMonitorSelector: {matchLabels: {release: main}}, podMonitorNamespaceSelector: {}}
     ---
     apiVersion: monitoring.coreos.com/v1
     kind: PodMonitor
    -metadata: {name: shop, labels: {release: main}}
    +metadata: {name: shop}
     spec: {selector: {}}
- finds: is compared as plain text
  change: |2
     apiVersion: monitoring.coreos.com/v1alpha1
     kind: AlertmanagerConfig
     metadata: {name: shop}
     spec:
       route:
    -    matchers: [{name: alertname, value: Watchdog|Info, matchType: =~}]
    +    matchers: [{name: alertname, value: Watchdog|Info}]
