group: operator.victoriametrics.com
sources:
  - https://github.com/VictoriaMetrics/operator/tree/master/api/operator
kinds:
  VMServiceScrape, VMPodScrape, VMNodeScrape, VMStaticScrape, VMProbe, VMScrapeConfig, VMRule: {passive: true}
  VMServiceScrape:
    selects:
      at: spec.selector
      among: Service
      namespaces: spec.namespaceSelector
      ports: spec.endpoints[].port
      otherwise: nothing is scraped
  VMPodScrape:
    selects:
      at: spec.selector
      namespaces: spec.namespaceSelector
      ports: spec.podMetricsEndpoints[].port
      otherwise: nothing is scraped
  VMServiceScrape, VMPodScrape:
    references:
      - at:
          - spec.endpoints|podMetricsEndpoints[].basicAuth.username|password
          - spec.endpoints|podMetricsEndpoints[].authorization.credentials
          - spec.endpoints|podMetricsEndpoints[].bearerTokenSecret
        to: Secret
        keys: key
        minor: true
        otherwise: nothing is scraped
  VMSingle, VMAgent, VMAlert, VMAlertmanager, VMAuth, VLSingle, VLAgent:
    makes:
      - {kind: Service, name: "{spec.serviceSpec.metadata.name}"}
      - kind: Service
        name: ["{metadata.name}", "{metadata.name}-additional-service"]
        if: &legacy object.?spec.?useLegacyNaming.orValue(false)
    references:
      - {at: "spec.secrets[]", to: Secret}
      - {at: "spec.configMaps[]", to: ConfigMap}
  VMSingle, VLSingle:
    references:
      - {at: spec.storage.storageClassName, to: StorageClass.storage.k8s.io}
  VMSingle:
    makes:
      - {kind: Service, name: ["vmsingle-{metadata.name}", "vmsingle-{metadata.name}-additional-service"]}
  VMAgent:
    makes:
      - {kind: Service, name: ["vmagent-{metadata.name}", "vmagent-{metadata.name}-additional-service"]}
  VMAlert:
    makes:
      - {kind: Service, name: ["vmalert-{metadata.name}", "vmalert-{metadata.name}-additional-service"]}
  VMAlertmanager:
    makes:
      - {kind: Service, name: ["vmalertmanager-{metadata.name}", "vmalertmanager-{metadata.name}-additional-service"]}
  VMAuth:
    makes:
      - {kind: Service, name: ["vmauth-{metadata.name}", "vmauth-{metadata.name}-additional-service"]}
  VLSingle:
    makes:
      - {kind: Service, name: ["vlsingle-{metadata.name}", "vlsingle-{metadata.name}-additional-service"]}
  VLAgent:
    makes:
      - {kind: Service, name: ["vlagent-{metadata.name}", "vlagent-{metadata.name}-additional-service"]}
  VMCluster:
    makes:
      - {kind: Service, name: ["vmselect-{metadata.name}", "vminsert-{metadata.name}", "vmstorage-{metadata.name}"]}
      - kind: Service
        name: ["{metadata.name}-vmselect", "{metadata.name}-vminsert", "{metadata.name}-vmstorage"]
        if: *legacy
    references:
      - at: spec.vmstorage|vmselect.storage.volumeClaimTemplate.spec.storageClassName
        to: StorageClass.storage.k8s.io
  VMUser:
    makes:
      - {kind: Secret, name: "vmuser-{metadata.name}"}
      - {kind: Secret, name: "{metadata.name}", if: *legacy}
---
- finds: Service `vmsingle-main`
  change: |2
     apiVersion: operator.victoriametrics.com/v1beta1
     kind: VMSingle
    -metadata: {name: main}
    +metadata: {name: metrics}
     ---
     apiVersion: networking.k8s.io/v1
     kind: Ingress
     metadata: {name: metrics}
     spec: {defaultBackend: {service: {name: vmsingle-main, port: {number: 8428}}}}
