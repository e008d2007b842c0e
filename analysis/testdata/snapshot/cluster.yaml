# What a person applied by hand. No snapshot may hold the word in capitals.
apiVersion: v1
kind: Namespace
metadata: {name: store}
---
apiVersion: v1
kind: Namespace
metadata: {name: strict}
---
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: store
  labels: {hint: CANARY-label}
  annotations: {hint: CANARY-annotation}
stringData: {password: CANARY-password, user: CANARY-user}
---
apiVersion: v1
kind: Secret
metadata: {name: sh.helm.release.v1.shop.v7, namespace: store}
type: helm.sh/release.v1
stringData: {release: CANARY-release}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: flags, namespace: store}
data: {colour: CANARY-colour}
binaryData: {logo: Q0FOQVJZ}
---
apiVersion: v1
kind: Secret
metadata:
  name: cluster-edge
  namespace: strict
  labels: {argocd.argoproj.io/secret-type: cluster, tier: prod}
  annotations:
    addons_repo_url: https://git.example.test/acme/addons
    region: eu-west-1
    api_token: CANARY-api
    mirror: https://bot:CANARY-mirror@git.example.test/acme/addons
    note: made with CANARY-bearer
    kapp.k14s.io/original: CANARY-copy
stringData:
  name: edge
  server: https://admin:CANARY-login@edge.example.test:6443/k8s?token=CANARY-query
  config: '{"bearerToken": "CANARY-bearer", "tlsClientConfig": {"keyData": "Q0FOQVJZ"}}'
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: kept
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: example.test/disk
reclaimPolicy: Retain
parameters: {password: CANARY-parameter}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tills.shop.example.com}
spec:
  group: shop.example.com
  scope: Namespaced
  names: {kind: Till, plural: tills}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Prose.
          properties:
            spec:
              type: object
              properties:
                size: {type: integer, maximum: 10, description: Prose.}
                description: {type: string}
                drawers: {type: array, items: {type: string, description: Prose.}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: guest}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: guest}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: guest}
subjects: [{kind: User, name: guest}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: guest, namespace: store}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: guest, namespace: store}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: guest}
subjects: [{kind: User, name: guest}]
