apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: autogen-for-cronjobs, annotations: {pod-policies.kyverno.io/autogen-controllers: CronJob}}
spec:
  rules: [{name: a, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {pattern: {metadata: {labels: {team: "?*"}}}}}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-autogen, annotations: {pod-policies.kyverno.io/autogen-controllers: none}}
spec:
  rules: [{name: a, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {deny: {}}}]
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: one-namespace, namespace: lab-1}
spec:
  rules: [{name: a, match: {any: [{resources: {kinds: [Service]}}]}, validate: {deny: {}}}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: first-rule-only}
spec:
  applyRules: One
  rules:
    - {name: a, match: {any: [{resources: {kinds: [Service], namespaces: [shop]}}]}, validate: {pattern: {kind: Service}}}
    - {name: b, match: {any: [{resources: {kinds: [Service]}}]}, validate: {deny: {}}}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: cel-pods}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]
  variables: [{name: images, expression: "object.spec.containers.map(c, c.image)"}]
  validations: [{expression: "variables.images.all(i, i.startsWith('registry.example.test/'))"}]
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: cel-deployments-only}
spec:
  autogen: {podControllers: {controllers: [deployments]}}
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations: [{expression: "object.metadata.?labels.team.hasValue()"}]
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: cel-services}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}]
  matchConditions: [{name: open, expression: "object.spec.type != 'ClusterIP'"}]
  validations: [{expression: "false"}]
