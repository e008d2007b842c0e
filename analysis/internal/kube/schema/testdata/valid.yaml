apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  labels: {app.kubernetes.io/name: shop}
  annotations: {owner: checkout}
spec:
  replicas: 3
  revisionHistoryLimit: 5
  minReadySeconds: 10
  progressDeadlineSeconds: 300
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop, tier: web}
      annotations: {prometheus.io/port: "9090"}
    spec:
      serviceAccountName: shop
      terminationGracePeriodSeconds: 45
      imagePullSecrets: [{name: registry}]
      securityContext: {runAsNonRoot: true, fsGroup: 2000, fsGroupChangePolicy: OnRootMismatch, seccompProfile: {type: RuntimeDefault}}
      initContainers:
        - {name: migrate, image: "shop:1.4", command: [shop, migrate]}
      containers:
        - name: shop
          image: shop:1.4
          imagePullPolicy: IfNotPresent
          args: [--port=8080]
          ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: metrics, containerPort: 9090}]
          env:
            - {name: MODE, value: live}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: shop, key: token, optional: true}}}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
          envFrom: [{configMapRef: {name: shop}}]
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 1, memory: 512Mi}}
          readinessProbe: {httpGet: {path: /ready, port: http, scheme: HTTP}, periodSeconds: 5}
          livenessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 15, successThreshold: 1}
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
          securityContext: {allowPrivilegeEscalation: false, runAsUser: 1000, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: settings, mountPath: /etc/shop, subPath: shop.yaml, readOnly: true}
            - {name: cache, mountPath: /cache}
      volumes:
        - {name: settings, configMap: {name: shop, defaultMode: 0444, items: [{key: shop.yaml, path: shop.yaml}]}}
        - {name: cache, emptyDir: {sizeLimit: 1Gi}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: orders}
spec:
  serviceName: orders
  replicas: 2
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Delete}
  selector:
    matchLabels: {app: orders}
    matchExpressions: [{key: tier, operator: In, values: [data]}]
  template:
    metadata:
      labels: {app: orders, tier: data}
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 50, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: orders}}}}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: orders}}}
      containers:
        - name: db
          image: postgres:17
          startupProbe: {exec: {command: [pg_isready]}, failureThreshold: 30}
          volumeMounts: [{name: data, mountPath: /data}, {name: tls, mountPath: /tls}]
      volumes: [{name: tls, secret: {secretName: orders-tls}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 20Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
  selector:
    matchLabels: {app: logs}
  template:
    metadata:
      labels: {app: logs}
    spec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      priorityClassName: system-node-critical
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {operator: Exists, effect: NoSchedule}
        - {key: role, operator: Equal, value: edge, effect: NoExecute, tolerationSeconds: 60}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]}]
      containers:
        - name: logs
          image: logs:2.0
          ports: [{containerPort: 2020, hostPort: 2020}]
          securityContext: {privileged: true}
          volumeMounts: [{name: logs, mountPath: /var/log, mountPropagation: HostToContainer}]
      volumes: [{name: logs, hostPath: {path: /var/log, type: Directory}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 3
  completions: 2
  parallelism: 1
  activeDeadlineSeconds: 600
  template:
    metadata:
      labels: {app: migrate}
    spec:
      restartPolicy: Never
      dnsPolicy: ClusterFirst
      containers:
        - name: migrate
          image: shop:1.4
          imagePullPolicy: IfNotPresent
          env: [{name: MODE, valueFrom: {configMapKeyRef: {name: shop, key: mode}}}]
          resources: {limits: {memory: 1Gi}}
          volumeMounts: [{name: uploads, mountPath: /uploads}]
      volumes: [{name: uploads, persistentVolumeClaim: {claimName: uploads}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: export}
spec:
  schedule: 30 2 * * 1-5
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  successfulJobsHistoryLimit: 2
  suspend: false
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 86400
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - {name: export, image: "shop:1.4", envFrom: [{prefix: S3_, secretRef: {name: bucket}}], volumeMounts: [{name: share, mountPath: /out}]}
          volumes: [{name: share, nfs: {server: nas, path: /exports}}]
---
apiVersion: v1
kind: Pod
metadata: {name: probe}
spec:
  restartPolicy: Never
  serviceAccountName: shop
  hostname: probe
  dnsConfig: {nameservers: [10.0.0.2], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 10.0.0.9, hostnames: [nas.internal]}]
  containers: [{name: probe, image: "probe:1.0", volumeMounts: [{name: identity, mountPath: /identity}]}]
  volumes:
    - name: identity
      projected:
        sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
          - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerSourceRanges: [10.0.0.0/8]
  sessionAffinity: ClientIP
  selector: {app: shop}
  ports:
    - {name: http, port: 80, targetPort: http, protocol: TCP, nodePort: 30080, appProtocol: http}
    - {name: metrics, port: 9090, targetPort: 9090}
---
apiVersion: v1
kind: Service
metadata: {name: orders}
spec:
  type: ClusterIP
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: orders}
  ports: [{port: 5432}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop, labels: {app: shop}}
data: {mode: live, shop.yaml: "currency: EUR"}
binaryData: {logo.png: aGVsbG8=}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: sealed}
immutable: true
data: {mode: test, region: west}
---
apiVersion: v1
kind: Secret
metadata: {name: orders-tls, annotations: {owner: data}}
type: kubernetes.io/tls
data: {tls.crt: Y2VydA==}
stringData: {tls.key: key, note: sample}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: shop, labels: {app: shop}}
automountServiceAccountToken: false
imagePullSecrets: [{name: registry}]
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {team: checkout, istio-injection: enabled}
  annotations: {owner: checkout}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: ebs.csi.aws.com
parameters: {type: gp3}
reclaimPolicy: Delete
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
mountOptions: [noatime]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: uploads}
spec:
  accessModes: [ReadWriteMany]
  storageClassName: fast
  volumeMode: Filesystem
  resources: {requests: {storage: 5Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: media}
spec:
  capacity: {storage: 1Ti}
  accessModes: [ReadWriteMany]
  persistentVolumeReclaimPolicy: Retain
  storageClassName: nas
  nfs: {server: nas, path: /media}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop}
spec:
  ingressClassName: nginx
  tls: [{hosts: [shop.example.com], secretName: shop-tls}]
  rules:
    - host: shop.example.com
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: shop, port: {name: http}}}}
          - {path: /metrics, pathType: Exact, backend: {service: {name: shop, port: {number: 9090}}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: shop}
spec:
  podSelector: {matchLabels: {app: shop}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {team: edge}}, podSelector: {matchExpressions: [{key: app, operator: Exists}]}}]
      ports: [{port: http, protocol: TCP}]
  egress:
    - to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]
      ports: [{port: 5000, endPort: 6000, protocol: UDP}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 1k}}}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{type: Percent, value: 50, periodSeconds: 60}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shop}
spec:
  minAvailable: 50%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app: shop}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: shop}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [shop], verbs: [get, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "shop:metrics"}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  - {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shop}
subjects:
  - {kind: ServiceAccount, name: shop}
  - {kind: Group, apiGroup: rbac.authorization.k8s.io, name: checkout}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: shop-metrics}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "shop:metrics"}
subjects: [{kind: ServiceAccount, name: shop, namespace: shop}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: shop}
spec:
  hard: {requests.cpu: "20", limits.memory: 64Gi, pods: "50"}
  scopes: [Terminating]
---
apiVersion: v1
kind: LimitRange
metadata: {name: shop, namespace: kube-public}
spec:
  limits:
    - {type: Container, min: {cpu: 10m}, max: {memory: 4Gi}, default: {memory: 512Mi}, defaultRequest: {cpu: 50m, memory: 128Mi}}
---
apiVersion: shop.example.com/v1
kind: WorkerPool
metadata: {name: orders}
spec:
  queue: orders
  mode: Stream
  minWorkers: 2
  maxWorkers: 8
  surge: 25%
  since: "2024-01-31T12:00:00Z"
  paused: false
  labels: {app.kubernetes.io/name: orders}
  settings: {retries: 3}
  store: {bucket: orders}
  ports: [{name: http, port: 80}, {name: admin, port: 81}]
