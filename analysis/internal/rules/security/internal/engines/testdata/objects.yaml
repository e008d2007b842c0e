apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {tier: gold}}
---
apiVersion: v1
kind: Namespace
metadata: {name: lab-1, labels: {tier: free, owner: data}}
---
apiVersion: v1
kind: Pod
metadata:
  name: tidy
  namespace: shop
  labels: {app: tidy, team: web, example.test/cost: "12"}
  annotations: {example.test/ttl: 90m, example.test/version: 1.10.0}
spec:
  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: main
      image: registry.example.test/shop/web:1.4.0
      imagePullPolicy: IfNotPresent
      ports: [{containerPort: 8080}]
      resources: {limits: {memory: 512Mi, cpu: 500m}}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Pod
metadata: {name: wild, namespace: lab-1, labels: {app: wild}, annotations: {example.test/ttl: 48h, example.test/version: 1.9.0}}
spec:
  hostNetwork: true
  volumes: [{name: logs, hostPath: {path: /var/log}}, {name: tmp, emptyDir: {}}]
  initContainers: [{name: setup, image: "busybox:1.37"}]
  containers:
    - name: main
      image: nginx:latest
      imagePullPolicy: IfNotPresent
      args: [--debug, --port=80]
      ports: [{containerPort: 80, hostPort: 80}]
      resources: {limits: {memory: 4Gi, cpu: 2}}
      securityContext: {privileged: true, runAsUser: 0, capabilities: {add: [NET_ADMIN, CHOWN]}}
    - {name: helper, image: "registry.example.test/helper:2", env: [{name: DB_PASSWORD, value: x}]}
---
apiVersion: v1
kind: Pod
metadata: {name: bare, namespace: shop}
spec: {containers: [{name: main, image: redis}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {team: web}}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, team: web}}
    spec:
      containers:
        - {name: main, image: "registry.example.test/shop/web:1.4.0", resources: {limits: {memory: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: legacy-api, namespace: lab-1, labels: {team: data}, annotations: {example.test/ttl: 1h}}
spec:
  replicas: 1
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers:
        - {name: main, image: "ghcr.io/acme/api:latest", imagePullPolicy: Always, securityContext: {privileged: true}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: shop}
spec:
  schedule: "0 3 * * *"
  jobTemplate:
    spec:
      template:
        metadata: {labels: {app: report}}
        spec:
          restartPolicy: Never
          volumes: [{name: data, hostPath: {path: /data}}]
          containers: [{name: main, image: "quay.io/acme/report:3", resources: {limits: {memory: 3G}}}]
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec: {type: ClusterIP, ports: [{port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {name: open, namespace: lab-1, labels: {team: data}}
spec: {type: NodePort, ports: [{name: a, port: 80, nodePort: 30080}, {name: b, port: 22, nodePort: 32022}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
data: {mode: fast, zones: '["a","b"]'}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: everything}
rules: [{apiGroups: [""], resources: [pods, secrets], verbs: [get, list]}]
