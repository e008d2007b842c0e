group: keda.sh
sources:
  - https://keda.sh/docs/latest/reference/scaledobject-spec/
  - https://github.com/kedacore/keda/tree/main/apis/keda/v1alpha1
  - https://github.com/kedacore/keda/blob/main/pkg/scalers/cron_scaler.go
kinds:
  "*": {passive: true}
  ClusterTriggerAuthentication: {scope: Cluster}
  TriggerAuthentication, ClusterTriggerAuthentication:
    keptInGit: true
    references:
      - {at: "spec.secretTargetRef[]", to: Secret, keys: key, otherwise: its triggers cannot log in and nothing scales}
      - {at: "spec.configMapTargetRef[]", to: ConfigMap, keys: key, otherwise: its triggers fail and nothing scales}
    fields:
      v1alpha1: |
        spec!:
          awsSecretManager azureKeyVault gcpSecretManager hashiCorpVault oauth2 podIdentity: any
          filePath: string
          boundServiceAccountToken: [{parameter! serviceAccountName!: string}]
          configMapTargetRef secretTargetRef: [{key! name! parameter!: string}]
          env: [{containerName name! parameter!: string}]
  ScaledObject, ScaledJob:
    references:
      - at: spec.triggers[].authenticationRef
        to: TriggerAuthentication
        or: [ClusterTriggerAuthentication]
        otherwise: the trigger cannot log in and nothing scales
    formats: {"spec.triggers[].metadata.start|end": cron}
    checks:
      - at: spec.triggers[]
        by: controller
        rule: self.type != 'cron' || ['start', 'end', 'timezone', 'desiredReplicas'].all(k, k in self.metadata)
        says: needs all of `start`, `end`, `timezone` and `desiredReplicas`, so KEDA does not run it
      - at: spec.triggers[]
        by: controller
        # VictoriaMetrics takes more than PromQL.
        rule: >-
          self.type != 'prometheus' || parses('promql', self.metadata.query) ||
          self.metadata.?serverAddress.orValue('').matches('vm|victoria|:8428|:8481')
        says: has a `query` that is no PromQL, so the trigger fails and nothing scales
      - at: spec.triggers[].metadata.end
        by: controller
        rule: self != parent.start
        says: is the same as `start`, so KEDA does not run the trigger
      - at: spec.triggers[]
        by: controller
        rule: self.type != 'prometheus' || ['query', 'threshold'].all(k, k in self.metadata)
        says: needs both `query` and `threshold`, so KEDA does not run it
  ScaledJob:
    pods: {template: spec.jobTargetRef.template, labels: [scaledjob.keda.sh/name]}
    fields:
      v1alpha1: |
        spec:
          envSourceContainerName: string
          failedJobsHistoryLimit maxReplicaCount minReplicaCount pollingInterval: integer
          successfulJobsHistoryLimit: integer
          jobTargetRef!: JobSpec
          rolloutStrategy: gradual|immediate
          rollout: {propagationPolicy: foreground|background, strategy: gradual|immediate}
          scalingStrategy:
            customScalingQueueLengthDeduction: integer
            customScalingRunningJobPercentage: string
            multipleScalersCalculation: min|avg|sum|max
            pendingPodConditions: [string]
            strategy: default|custom|accurate|eager
          triggers!:
            - authenticationRef: any
              metadata!: labels
              metricType name type!: string
              useCachedMetrics: boolean
  ScaledObject:
    references:
      - {at: spec.scaleTargetRef, to: Deployment.apps, or: [StatefulSet, Rollout], blocking: true}
    makes:
      - {kind: HorizontalPodAutoscaler.autoscaling, name: "keda-hpa-{metadata.name}"}
      - {kind: HorizontalPodAutoscaler.autoscaling, name: "{spec.advanced.horizontalPodAutoscalerConfig.name}"}
    checks:
      - at: spec.minReplicaCount
        by: webhook
        rule: self <= parent.?maxReplicaCount.orValue(100)
        says: is {{ self }}, which is above the maximum of {{ parent.?maxReplicaCount.orValue(100) }}
      - at: spec.idleReplicaCount
        by: webhook
        rule: "has(parent.minReplicaCount) && (self == 0 || self < parent.minReplicaCount)"
        says: needs a `minReplicaCount` above it
      - at: spec.triggers
        by: webhook
        varies: true
        rule: parent.?minReplicaCount.orValue(0) > 0 || !self.all(t, t.type in ['cpu', 'memory'])
        says: has only CPU and memory, which cannot wake a workload, so `minReplicaCount` must be 1 or more
      - at: spec.scaleTargetRef.name
        with: [ScaledObject, HorizontalPodAutoscaler.autoscaling]
        rule: >-
          'scaledobject.keda.sh/transfer-hpa-ownership' in object.metadata.?annotations.orValue({}) ||
          !others.exists(o, o.metadata.namespace == object.metadata.namespace && o.spec.scaleTargetRef.name == self &&
            o.spec.scaleTargetRef.?kind.orValue('Deployment') == parent.?kind.orValue('Deployment') &&
            !('validations.keda.sh/hpa-ownership' in o.metadata.?annotations.orValue({})))
        says: names a workload that has another autoscaler, and KEDA refuses to be the second
    fields:
      v1alpha1: |
        spec!:
          cooldownPeriod idleReplicaCount initialCooldownPeriod maxReplicaCount: integer
          minReplicaCount pollingInterval: integer
          advanced:
            restoreToOriginalReplicaCount: boolean
            horizontalPodAutoscalerConfig: {name: string, behavior: HorizontalPodAutoscalerBehavior}
            scalingModifiers: {activationTarget formula target: string, metricType: AverageValue|Value}
          fallback: {behavior: string, failureThreshold! replicas!: integer}
          scaleTargetRef!: {apiVersion envSourceContainerName kind name!: string}
          triggers!:
            - metadata!: labels
              metricType name type!: string
              useCachedMetrics: boolean
              authenticationRef: {name!: string, kind: TriggerAuthentication|ClusterTriggerAuthentication}
---
- finds: [above the maximum of 3, has another autoscaler, is the same as `start`, has only CPU and memory]
  change: |2
     apiVersion: keda.sh/v1alpha1
     kind: ScaledObject
     metadata: {name: shop, namespace: shop}
     spec:
       scaleTargetRef: {name: shop}
       maxReplicaCount: 3
    +  minReplicaCount: 5
       triggers:
         - {type: cron, metadata: {start: 0 8 * * *, end: 0 18 * * *, timezone: UTC, desiredReplicas: "2"}}
    +    - {type: cron, metadata: {start: 0 6 * * *, end: 0 7 * * *}}
    +    - {type: cron, metadata: {start: 0 8 * * *, end: 0 8 * * *, timezone: UTC, desiredReplicas: "2"}}
    +    - {type: prometheus, metadata: {query: up}}
    +---
    +apiVersion: keda.sh/v1alpha1
    +kind: ScaledObject
    +metadata: {name: shop-load, namespace: shop}
    +spec:
    +  scaleTargetRef: {name: shop}
    +  idleReplicaCount: 0
    +  triggers: [{type: cpu, metricType: Utilization, metadata: {value: "70"}}]
     ---
     apiVersion: keda.sh/v1alpha1
     kind: ScaledJob
     metadata: {name: mail}
     spec:
       jobTargetRef: {template: {spec: {restartPolicy: Never, containers: [{name: mail, image: "mail:1.4"}]}}}
       triggers: [{type: prometheus, metadata: {query: up, threshold: "1"}}]
- finds: that is no PromQL
  change: |2
     apiVersion: keda.sh/v1alpha1
     kind: ScaledObject
     metadata: {name: shop}
     spec:
       scaleTargetRef: {name: shop}
    -  triggers: [{type: prometheus, metadata: {query: sum(up), threshold: "1"}}]
    +  triggers: [{type: prometheus, metadata: {query: sum(up, threshold: "1"}}]
