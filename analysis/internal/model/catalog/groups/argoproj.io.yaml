group: argoproj.io
sources:
  - https://github.com/argoproj/argo-rollouts/tree/master/manifests/crds
  - https://github.com/argoproj/argo-rollouts/tree/master/pkg/apis/rollouts/validation
  - https://github.com/argoproj/argo-workflows/tree/main/manifests/base/crds/full
  - https://github.com/argoproj/argo-workflows/blob/main/workflow/validate/validate.go
  - https://github.com/argoproj/argo-events/tree/master/pkg/reconciler
kinds:
  Application, ApplicationSet, AppProject, Rollout: {passive: true}
  ClusterWorkflowTemplate, ClusterAnalysisTemplate: {scope: Cluster}
  AnalysisTemplate, ClusterAnalysisTemplate:
    keptInGit: true
    references:
      - {at: "spec.args[].valueFrom.secretKeyRef", to: Secret, keys: key, minor: true, otherwise: the analysis fails}
    formats: {"spec.metrics[].interval|initialDelay": duration}
    checks:
      - at: spec.metrics[].count
        by: controller
        rule: int(self) <= 1 || has(parent.interval)
        says: is above 1 with no `interval`, so a Rollout that uses the template is invalid
    fields:
      v1alpha1: |
        spec!:
          args: any
          dryRun: [{metricName!: string}]
          measurementRetention: [{limit!: integer, metricName!: string}]
          metrics:
            - consecutiveErrorLimit consecutiveSuccessLimit count: int-or-string
              failureLimit inconclusiveLimit: int-or-string
              failureCondition initialDelay interval name! successCondition: string
              provider!: any
          templates: [{clusterScope: boolean, templateName: string}]
  Rollout:
    pods: {template: spec.template, labels: [rollouts-pod-template-hash]}
    references:
      - at:
          - spec.strategy.canary.canaryService|stableService
          - spec.strategy.canary.pingPong.pingService|pongService
          - spec.strategy.blueGreen.activeService|previewService
        to: Service
        otherwise: &stops the Rollout is invalid and makes no new pods
      - {at: spec.workloadRef, to: Deployment.apps, or: [], otherwise: *stops}
      - at: [spec.strategy.canary.trafficRouting.nginx.stableIngress, spec.strategy.canary.trafficRouting.alb.ingress]
        to: Ingress.networking.k8s.io
        otherwise: *stops
      - at:
          - spec.strategy.canary.trafficRouting.istio.virtualService
          - spec.strategy.canary.trafficRouting.istio.virtualServices[]
        to: VirtualService.networking.istio.io
        form: host
        otherwise: *stops
        checks:
          - rule: >-
              self.routes.all(name, target.spec.http.exists(r, r.?name.orValue('') == name || has(r.delegate)))
            says: names a route that the VirtualService lacks, so the Rollout is invalid
      - at: spec.strategy.canary.trafficRouting.istio.destinationRule
        to: DestinationRule.networking.istio.io
        otherwise: *stops
      - at: &analyses
          - spec.strategy.*.analysis|prePromotionAnalysis|postPromotionAnalysis.templates[]
          - spec.strategy.canary.steps[].analysis.templates[]
        name: templateName
        to: AnalysisTemplate
        if: "!self.?clusterScope.orValue(false)"
        otherwise: *stops
        checks: &arguments
          - at:
              - spec.strategy.*.analysis|prePromotionAnalysis|postPromotionAnalysis
              - spec.strategy.canary.steps[].analysis
            # One of several templates can give a value to the argument of another.
            rule: >-
              self.templates.size() > 1 || self.templates[0].templateName != target.metadata.name ||
              target.spec.args.all(a, has(a.value) || has(a.valueFrom) ||
                self.?args.orValue([]).exists(given, given.name == a.name))
            says: gives no value to an argument that `{{ target.metadata.name }}` needs, so the Rollout is invalid
      - at: *analyses
        name: templateName
        to: ClusterAnalysisTemplate
        if: self.clusterScope
        otherwise: *stops
        checks: *arguments
    checks:
      - at: spec.strategy
        by: controller
        rule: has(self.canary) != has(self.blueGreen)
        says: needs either `canary` or `blueGreen`, so the Rollout is invalid
      - at: spec.strategy.*.canaryService|previewService
        by: controller
        rule: self != parent.?stableService.or(parent.?activeService).value()
        says: is the Service of the stable pods too, so the Rollout is invalid
      - at: spec.strategy.canary.trafficRouting
        by: controller
        rule: >-
          (has(parent.canaryService) && has(parent.stableService)) || has(parent.pingPong) ||
          has(self.istio) && has(self.istio.destinationRule) ||
          !self.exists(k, k in ['alb', 'istio', 'smi', 'apisix', 'ambassador', 'nginx', 'appMesh', 'traefik'])
        says: needs both `canaryService` and `stableService`, so the Rollout is invalid
      - at: spec.strategy.canary.steps[]
        by: controller
        rule: self.filter(k, k in ['setWeight', 'pause', 'experiment', 'analysis']).size() <= 1
        says: holds more than one step, so the Rollout is invalid
      - at: spec.strategy.canary.steps[].setWeight
        by: controller
        rule: self >= 0 && self <= object.spec.strategy.canary.?trafficRouting.?maxTrafficWeight.orValue(100)
        says: is {{ self }}, which is no share of the traffic, so the Rollout is invalid
      - at: spec.strategy.canary.steps[].pause.duration
        by: controller
        rule: string(self).matches('^([0-9]+|([0-9.]+(ns|us|µs|ms|s|m|h))+)$')
        says: is neither seconds nor a time in `s`, `m` or `h`, so the Rollout is invalid
      - at:
          - spec.strategy.canary.steps[].setCanaryScale|setHeaderRoute|setMirrorRoute
          - spec.strategy.canary.scaleDownDelaySeconds
        by: controller
        rule: has(object.spec.strategy.canary.trafficRouting)
        says: needs `trafficRouting`, so the Rollout is invalid
      - at: spec.selector.matchLabels
        by: controller
        rule: >-
          has(object.spec.workloadRef) ||
          selects(parent, object.spec.template.?metadata.?labels.orValue({}))
        says: does not match the labels of the template, so the Rollout is invalid
    fields:
      v1alpha1: |
        spec!:
          minReadySeconds progressDeadlineSeconds replicas revisionHistoryLimit: integer
          paused progressDeadlineAbort: boolean
          restartAt: string
          rollbackWindow: {revisions: integer}
          selector: LabelSelector
          template: PodTemplateSpec
          analysis: {successfulRunHistoryLimit unsuccessfulRunHistoryLimit: integer}
          strategy:
            blueGreen:
              abortScaleDownDelaySeconds autoPromotionSeconds previewReplicaCount: integer
              scaleDownDelayRevisionLimit scaleDownDelaySeconds: integer
              activeMetadata antiAffinity previewMetadata: any
              activeService! previewService: string
              autoPromotionEnabled: boolean
              maxUnavailable: int-or-string
              postPromotionAnalysis prePromotionAnalysis:
                analysisRunMetadata args dryRun measurementRetention templates: any
            canary:
              abortScaleDownDelaySeconds minPodsPerReplicaSet scaleDownDelayRevisionLimit: integer
              scaleDownDelaySeconds: integer
              antiAffinity canaryMetadata stableMetadata: any
              canaryService stableService: string
              dynamicStableScale: boolean
              maxSurge maxUnavailable: int-or-string
              analysis: {analysisRunMetadata args dryRun measurementRetention templates: any, startingStep: integer}
              pingPong: {pingService! pongService!: string}
              replicaProgressThreshold: {type!: string, value!: integer}
              steps:
                - analysis experiment pause plugin setCanaryScale setHeaderRoute setMirrorRoute: any
                  setWeight: integer
              trafficRouting:
                alb ambassador apisix appMesh istio managedRoutes nginx plugins smi traefik: any
                maxTrafficWeight: integer
          workloadRef: {apiVersion kind name scaleDown: string}
  Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow:
    references:
      - at: &templateRefs
          - spec.**.templates[].dag.tasks[].templateRef
          - spec.**.templates[].steps[].[].templateRef
          - spec.**.hooks.*.templateRef
          - spec.workflowTemplateRef
          - spec.workflowSpec.workflowTemplateRef
        to: WorkflowTemplate
        if: "!self.?clusterScope.orValue(false)"
        <<: &template
          except: ["*{{*"]
          otherwise: the workflow cannot start
          checks:
            - rule: self.template.contains('{{') || target.spec.templates.exists(t, t.name == self.template)
              says: asks for the template `{{ self.template }}`, which `{{ self.name }}` lacks, so the workflow fails
      - {at: *templateRefs, to: ClusterWorkflowTemplate, if: self.clusterScope, <<: *template}
    checks:
      - at:
          - spec.entrypoint|onExit
          - spec.workflowSpec.entrypoint|onExit
          - spec.**.templates[].dag.tasks[].template
          - spec.**.templates[].steps[].[].template
        by: controller
        rule: >-
          cel.bind(spec, object.spec.?workflowSpec.orValue(object.spec),
            self == '' || self.contains('{{') || has(spec.workflowTemplateRef) ||
            spec.templates.exists(t, t.name == self))
        says: is `{{ self }}`, and no template has that name, so the workflow cannot start
      - at: spec.**.templates[].dag.tasks[]
        by: controller
        rule: >-
          self.?depends.orValue('').contains('{{') ||
          (self.?dependencies.orValue([]) + self.?depends.orValue('').findAll('[\\w.-]+'))
            .all(name, parent.exists(task, task.name == name.split('.')[0]))
        says: depends on a task that its DAG lacks, so the workflow cannot start
      # CEL has no loops, so this goes back five tasks, one at a time. A longer chain is not judged.
      - at: spec.**.templates[].dag.tasks[]
        by: controller
        rule: >-
          cel.bind(read, (self.?arguments.?parameters.orValue([]).map(p, string(p.?value.orValue(''))) +
              self.?arguments.?artifacts.orValue([]).map(a, a.?from.orValue('')) +
              [self.?when.orValue(''), self.?withParam.orValue('')])
            .join(' ').findAll('[{]{2} *tasks[.][\\w-]+[.]').map(text, text.split('.')[1]),
          read.size() == 0 ||
          cel.bind(edges, parent.map(t, (t.?dependencies.orValue([]) + t.?depends.orValue('').findAll('[\\w.-]+'))
            .map(name, [t.name, name.split('.')[0]])).flatten(),
          cel.bind(a, edges.filter(e, e[0] == self.name).map(e, e[1]),
          cel.bind(b, a + edges.filter(e, e[0] in a).map(e, e[1]),
          cel.bind(c, a + edges.filter(e, e[0] in b).map(e, e[1]),
          cel.bind(d, a + edges.filter(e, e[0] in c).map(e, e[1]),
          cel.bind(before, a + edges.filter(e, e[0] in d).map(e, e[1]),
            sets.contains(before, read) || edges.exists(e, e[0] in before && !(e[1] in before)))))))))
        says: reads from a task that it does not depend on, so the workflow cannot start
  Workflow, CronWorkflow:
    references:
      - {at: [spec.serviceAccountName, spec.workflowSpec.serviceAccountName], to: ServiceAccount, except: ["*{{*"]}
  CronWorkflow:
    formats: {spec.schedule: cron, "spec.schedules[]": cron}
    fields:
      v1alpha1: |
        spec!:
          concurrencyPolicy: Allow|Forbid|Replace
          failedJobsHistoryLimit startingDeadlineSeconds successfulJobsHistoryLimit: integer
          schedule timezone when: string
          schedules: [string]
          stopStrategy workflowMetadata workflowSpec!: any
          suspend: boolean
  WorkflowTemplate, ClusterWorkflowTemplate:
    fields:
      v1alpha1: |
        spec!:
          activeDeadlineSeconds parallelism podPriority priority: integer
          affinity arguments artifactGC artifactRepositoryRef dnsConfig executor: any
          executorPlugins hooks hostAliases imagePullSecrets metrics nodeSelector: any
          podDisruptionBudget podGC podMetadata podResources resourceClaims retryStrategy: any
          synchronization templateDefaults tolerations ttlStrategy volumeClaimGC: any
          volumeClaimTemplates volumes workflowMetadata workflowTemplateRef: any
          archiveLogs automountServiceAccountToken hostNetwork suspend: boolean
          dnsPolicy entrypoint onExit podPriorityClassName podSpecPatch schedulerName: string
          serviceAccountName shutdown: string
          securityContext: PodSecurityContext
          templates:
            - activeDeadlineSeconds: int-or-string
              affinity annotations archiveLocation container containerSet data executor: any
              hostAliases http initContainers inputs memoize metadata metrics nodeSelector outputs: any
              plugin podResources resource resourceClaims retryStrategy script sidecars: any
              suspend synchronization tolerations volumes: any
              dag:
                failFast: boolean
                target: string
                tasks:
                  - <<: &step
                      name template when onExit withParam: string
                      arguments continueOn hooks inline withItems withSequence: any
                      templateRef: {name template: string, clusterScope: boolean}
                    dependencies: [string]
                    depends: string
              steps: [[*step]]
              automountServiceAccountToken daemon failFast: boolean
              name pendingTimeout podSpecPatch priorityClassName schedulerName serviceAccountName: string
              timeout: string
              parallelism priority: integer
              securityContext: PodSecurityContext
  EventBus:
    makes:
      - {kind: Service, name: "eventbus-{metadata.name}-js-svc", if: has(object.spec.jetstream)}
      - {kind: Service, name: "eventbus-{metadata.name}-stan-svc", if: has(object.spec.nats)}
  EventSource:
    makes:
      - {kind: Service, name: "{metadata.name}-eventsource-svc", if: has(object.spec.service)}
  EventSource, Sensor:
    references:
      - {at: spec.eventBusName, to: EventBus, otherwise: it does not start}
      - {at: spec.template.serviceAccountName, to: ServiceAccount}
  Sensor:
    references:
      - at: spec.dependencies[]
        name: eventSourceName
        to: EventSource
        except: ['*\**']
        minor: true
        otherwise: the Sensor never fires
        checks:
          - rule: >-
              self.eventName.contains('*') ||
              target.spec.exists(k, type(target.spec[k]) == map && self.eventName in target.spec[k])
            says: waits for the event `{{ self.eventName }}`, which the EventSource lacks, so it never fires
---
- finds: [Service `shop` is gone, holds more than one step, no share of the traffic, names a route]
  change: |2
     apiVersion: v1
     kind: Service
    -metadata: {name: shop}
    +metadata: {name: store}
     spec: {selector: {app: shop}, ports: [{port: 80}]}
     ---
     apiVersion: networking.istio.io/v1
     kind: VirtualService
     metadata: {name: shop}
     spec: {hosts: [shop.example.com], http: [{name: main, redirect: {uri: /}}]}
     ---
     apiVersion: argoproj.io/v1alpha1
     kind: Rollout
     metadata: {name: shop}
     spec:
       selector: {matchLabels: {app: shop}}
       template: {metadata: {labels: {app: shop}}, spec: {containers: [{name: shop, image: "shop:1.4"}]}}
       strategy:
         canary:
           stableService: shop
    +      trafficRouting:
    +        istio:
    +          virtualService: {name: shop, routes: [primary]}
           steps:
             - pause: {duration: 60}
    +        - {setWeight: 20, pause: {}}
    +        - setWeight: 150
    +        - pause: {duration: 1d}
    +---
    +apiVersion: argoproj.io/v1alpha1
    +kind: Rollout
    +metadata: {name: search}
    +spec:
    +  selector: {matchLabels: {app: search}}
    +  template: {spec: {containers: [{name: search, image: "search:1.4"}]}}
    +  strategy:
    +    canary: {scaleDownDelaySeconds: 30}
    +    blueGreen: {activeService: store, previewService: store}
    +---
    +apiVersion: argoproj.io/v1alpha1
    +kind: AnalysisTemplate
    +metadata: {name: errors}
    +spec: {metrics: [{name: errors, count: 3, provider: {}}]}
- finds: [no template has that name, that its DAG lacks, that it does not depend on, which `tools` lacks]
  change: |2
     apiVersion: argoproj.io/v1alpha1
     kind: WorkflowTemplate
     metadata: {name: tools}
     spec:
       templates:
         - {name: wait, suspend: {}}
         - name: all
           steps:
             - - {name: first, template: wait}
    +          - {name: second, template: sleep}
     ---
     apiVersion: argoproj.io/v1alpha1
     kind: CronWorkflow
     metadata: {name: report}
     spec:
       schedules: [0 3 * * *]
       workflowSpec:
         entrypoint: main
         templates:
           - {name: wait, suspend: {}}
           - name: main
             dag:
               tasks:
                 - {name: fetch, templateRef: {name: tools, template: wait}}
                 - {name: sum, template: wait, depends: fetch.Succeeded || fetch.Failed}
                 - {name: send, template: wait, depends: sum, when: "{{tasks.fetch.outputs.result}} > 0"}
    +            - {name: keep, template: wait, depends: fetch, when: "{{tasks.sum.outputs.result}} > 0"}
    +            - {name: tell, template: wait, depends: mail}
    +            - {name: tidy, templateRef: {name: tools, template: clean}}
- finds: which the EventSource lacks
  change: |2
     apiVersion: argoproj.io/v1alpha1
     kind: EventSource
     metadata: {name: clock}
    -spec: {calendar: {hourly: {interval: 1h}}}
    +spec: {calendar: {daily: {interval: 24h}}}
     ---
     apiVersion: argoproj.io/v1alpha1
     kind: Sensor
     metadata: {name: report}
     spec: {dependencies: [{name: tick, eventSourceName: clock, eventName: hourly}]}
- finds: gives no value to an argument
  change: |2
     apiVersion: argoproj.io/v1alpha1
     kind: AnalysisTemplate
     metadata: {name: errors}
     spec:
    -  args: [{name: service}]
    +  args: [{name: host}]
       metrics: [{name: errors, provider: {}}]
     ---
     apiVersion: argoproj.io/v1alpha1
     kind: Rollout
     metadata: {name: shop}
     spec:
       workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
       strategy:
         canary:
           analysis: {templates: [{templateName: errors}], args: [{name: service, value: shop}]}
