group: operators.coreos.com
sources:
  - https://olm.operatorframework.io/docs/
  - https://github.com/operator-framework/api/tree/master/crds
kinds:
  Operator, OLMConfig: {scope: Cluster}
  ClusterServiceVersion, InstallPlan, OperatorCondition: {scope: Namespaced}
  Subscription:
    references:
      - at: spec
        name: source
        namespace: sourceNamespace
        to: CatalogSource
        minor: true
        otherwise: the operator is neither installed nor updated
    checks:
      - at: spec.installPlanApproval
        by: controller
        rule: self in ['Automatic', 'Manual', '']
        says: is `{{ self }}`, but OLM knows only `Automatic` and `Manual`
      - at: spec.name
        with: [OperatorGroup, Namespace]
        # OLM brings the groups of its own two namespaces.
        rule: >-
          cel.bind(own, object.metadata.namespace, own in ['operators', 'openshift-operators'] ||
            !others.exists(o, o.kind == 'Namespace' && o.metadata.name == own) ||
            others.exists(o, o.kind == 'OperatorGroup' && o.metadata.namespace == own) || !allSeen)
        says: is installed only where there is an OperatorGroup, and git gives its namespace none
      - at: spec.name
        with: [Subscription]
        rule: "!others.exists(o, o.metadata.namespace == object.metadata.namespace && o.spec.name == self)"
        says: names a package that another Subscription in the namespace has, so OLM can resolve neither
    fields:
      v1alpha1: |
        spec!:
          channel installPlanApproval name! source! sourceNamespace! startingCSV: string
          config:
            affinity: Affinity
            annotations nodeSelector: labels
            env: [EnvVar]
            envFrom: [EnvFromSource]
            resources: ResourceRequirements
            selector: LabelSelector
            tolerations: [Toleration]
            volumeMounts: [VolumeMount]
            volumes: [Volume]
  CatalogSource:
    builtIn: [redhat-operators, certified-operators, community-operators, redhat-marketplace, operatorhubio-catalog]
    makes:
      - {kind: Service, name: "{metadata.name}"}
    formats: {spec.updateStrategy.registryPoll.interval: duration}
    checks:
      - at: spec.sourceType
        by: controller
        rule: self != 'grpc' || has(parent.image) || has(parent.address)
        says: is `grpc` with no `image` or `address`, so the catalog serves nothing
    fields:
      v1alpha1: |
        spec!:
          address configMap description displayName image publisher sourceType!: string
          priority: integer
          secrets: [string]
          grpcPodConfig:
            affinity: Affinity
            memoryTarget: quantity
            nodeSelector: labels
            priorityClassName: string
            securityContextConfig: legacy|restricted
            tolerations: [Toleration]
            extractContent: {cacheDir catalogDir!: string}
          icon: {base64data! mediatype!: string}
          updateStrategy: {registryPoll: {interval: string}}
  OperatorGroup:
    passive: true
    references:
      - {at: spec.serviceAccountName, to: ServiceAccount, minor: true, otherwise: OLM installs no operator there}
    unordered: [spec.targetNamespaces]
    checks:
      - at: metadata.name
        with: [OperatorGroup]
        rule: "!others.exists(o, o.metadata.namespace == object.metadata.namespace)"
        says: names a second OperatorGroup in its namespace, and OLM installs no operator where there are two
      - at: metadata.name
        by: controller
        rule: object.metadata.namespace != 'openshift-operators' || self == 'global-operators'
        says: names a group beside OpenShift's own `global-operators`, which stops every install in the namespace
    fields:
      v1: |
        spec:
          selector: LabelSelector
          serviceAccountName: string
          staticProvidedAPIs: boolean
          targetNamespaces: [string]
          upgradeStrategy: Default|TechPreviewUnsafeFailForward
---
- finds: [OLM installs no operator where there are two, can resolve neither, OLM knows only, serves nothing]
  change: |2
     apiVersion: operators.coreos.com/v1
     kind: OperatorGroup
     metadata: {name: shop, namespace: shop}
     ---
     apiVersion: operators.coreos.com/v1alpha1
     kind: Subscription
     metadata: {name: queues, namespace: shop}
     spec: {name: queues, source: community-operators, sourceNamespace: olm}
    +---
    +apiVersion: operators.coreos.com/v1
    +kind: OperatorGroup
    +metadata: {name: search, namespace: shop}
    +---
    +apiVersion: operators.coreos.com/v1
    +kind: OperatorGroup
    +metadata: {name: all, namespace: openshift-operators}
    +---
    +apiVersion: operators.coreos.com/v1alpha1
    +kind: Subscription
    +metadata: {name: queues-next, namespace: shop}
    +spec:
    +  name: queues
    +  source: ours
    +  sourceNamespace: shop
    +  installPlanApproval: manual
    +---
    +apiVersion: operators.coreos.com/v1alpha1
    +kind: CatalogSource
    +metadata: {name: ours, namespace: shop}
    +spec: {sourceType: grpc}
- finds: git gives its namespace none
  change: |2
     apiVersion: argoproj.io/v1alpha1
     kind: Application
     metadata: {name: shop, namespace: argocd}
     spec:
       project: default
       source: {repoURL: "https://git.example.test/acme/gitops.git", path: shop}
       destination: {name: in-cluster, namespace: shop}
     ---
     apiVersion: v1
     kind: Namespace
     metadata: {name: shop}
    +---
    +apiVersion: operators.coreos.com/v1alpha1
    +kind: Subscription
    +metadata: {name: queue, namespace: shop}
    +spec: {name: queue, source: community-operators, sourceNamespace: openshift-marketplace}
