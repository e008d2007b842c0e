group: kyverno.io
sources:
  - https://github.com/kyverno/kyverno/tree/main/config/crds
  - https://github.com/kyverno/kyverno/blob/main/pkg/engine/variables/regex/vars.go
kinds:
  "*": {passive: true}
  ClusterPolicy, ClusterCleanupPolicy, GlobalContextEntry: {scope: Cluster}
  Policy, CleanupPolicy, PolicyException: {}
  ClusterPolicy, Policy:
    checks:
      - at: ["spec.rules[].generate.data.**.*", "spec.rules[].mutate.patchStrategicMerge.**.*"]
        by: webhook
        varies: true
        rule: type(self) != string || !self.matches(r'(^|[^\\])\{\{-? *\.')
        says: holds another program's template, which Kyverno reads as its own variable unless a backslash is before it
---
- finds: which Kyverno reads as its own variable
  change: |2
     apiVersion: kyverno.io/v1
     kind: ClusterPolicy
     metadata: {name: logins}
     spec:
       rules:
         - name: login
           match: {any: [{resources: {kinds: [Namespace]}}]}
           generate:
             apiVersion: v1
             kind: ConfigMap
             name: login
             namespace: "{{ request.object.metadata.name }}"
    -        data: {data: {user: '\{{ .user }}'}}
    +        data: {data: {user: '{{ .user }}'}}
