# Each entry is the one rule of a ClusterPolicy. Without a match, it is for pods.
registry: {validate: {pattern: {spec: {containers: [{image: "registry.example.test/*"}]}}}}
either: {validate: {pattern: {spec: {containers: [{image: "registry.example.test/* | quay.io/*"}]}}}}
both: {validate: {pattern: {spec: {containers: [{image: "*:* & !*:latest"}]}}}}
label: {validate: {pattern: {metadata: {labels: {team: "?*"}}}}}
label-star: {validate: {pattern: {metadata: {labels: {app: "*"}}}}}
label-key-wildcard: {validate: {pattern: {metadata: {labels: {"example.test/*": "?*"}}}}}
annotation-if-present: {validate: {pattern: {metadata: {=(annotations): {=(example.test/ttl): "<=2h"}}}}}
quantity: {validate: {pattern: {spec: {containers: [{resources: {limits: {memory: "<=1Gi"}}}]}}}}
quantity-range: {validate: {pattern: {spec: {containers: [{=(resources): {limits: {memory: 256Mi-3G}}}]}}}}
outside-range: {validate: {pattern: {spec: {containers: [{=(ports): [{containerPort: 1!-1023}]}]}}}}
number: {validate: {pattern: {spec: {containers: [{=(ports): [{=(hostPort): 0}]}]}}}}
boolean-as-text: {validate: {pattern: {spec: {containers: [{=(securityContext): {=(privileged): "false"}}]}}}}
boolean: {validate: {pattern: {spec: {=(hostNetwork): false}}}}
negation: {validate: {pattern: {spec: {=(volumes): [{X(hostPath): "null"}]}}}}
condition: {validate: {pattern: {spec: {containers: [{(image): "*:latest", imagePullPolicy: Always}]}}}}
condition-on-parent: {validate: {pattern: {metadata: {labels: {team: "?*"}}, (spec): {(hostNetwork): true}}}}
condition-beside-anchor:
  validate: {pattern: {spec: {=(hostNetwork): false, =(volumes): [{(name): nothing, emptyDir: {}}]}}}
global: {validate: {pattern: {spec: {containers: [{<(image): "nginx*"}], imagePullSecrets: [{name: "?*"}]}}}}
existence: {validate: {pattern: {spec: {^(containers): [{image: "registry.example.test/*"}]}}}}
list-of-scalars: {validate: {pattern: {spec: {containers: [{=(args): ["!--debug"]}]}}}}
variable-in-pattern: {validate: {pattern: {metadata: {=(labels): {app: "{{ request.namespace }}* | w* | api"}}}}}
any-pattern:
  validate:
    anyPattern:
      - spec: {securityContext: {runAsNonRoot: true}}
      - spec: {containers: [{securityContext: {privileged: true}}]}
replicas:
  match: {any: [{resources: {kinds: [apps/v1/Deployment]}}]}
  validate: {pattern: {spec: {replicas: ">1"}}}
other-group:
  match: {any: [{resources: {kinds: [v1/Service, batch/*/CronJob]}}]}
  validate: {deny: {}}
legacy-match:
  match: {resources: {kinds: [Service]}}
  exclude: {resources: {namespaces: [shop]}}
  validate: {deny: {}}
all-filters:
  match: {all: [{resources: {kinds: [Deployment, Service]}}, {resources: {kinds: [Deployment], names: ["legacy-*"]}}]}
  validate: {deny: {}}
exclude-all:
  match: {any: [{resources: {kinds: [Deployment, Service]}}]}
  exclude: {all: [{resources: {namespaces: [shop]}}, {resources: {kinds: [Service]}}]}
  validate: {deny: {}}
exclude-namespace: {exclude: {any: [{resources: {namespaces: ["lab-?"]}}]}, validate: {deny: {}}}
names-end-autogen: {match: {any: [{resources: {kinds: [Pod], names: ["w*"]}}]}, validate: {deny: {}}}
selector:
  match: {any: [{resources: {kinds: [Pod, Service], selector: {matchLabels: {team: "*"}}}}]}
  validate: {deny: {}}
selector-expression:
  match:
    any: [{resources: {kinds: [Deployment], selector: {matchExpressions: [{key: team, operator: NotIn, values: [web]}]}}}]
  validate: {deny: {}}
namespace-selector:
  match: {any: [{resources: {kinds: [Pod], namespaceSelector: {matchLabels: {tier: gold}}}}]}
  validate: {deny: {}}
annotations:
  match: {any: [{resources: {kinds: [Pod, Deployment], annotations: {"example.test/*": "*h"}}}]}
  validate: {deny: {}}
namespace-by-name:
  match: {any: [{resources: {kinds: [Namespace, ClusterRole], namespaces: ["lab-*"]}}]}
  validate: {deny: {}}
only-deletion: {match: {any: [{resources: {kinds: [Service], operations: [DELETE]}}]}, validate: {deny: {}}}
precondition:
  preconditions: {all: [{key: "{{ request.object.metadata.labels.app || '' }}", operator: AnyIn, value: ["w*", api]}]}
  validate: {pattern: {metadata: {labels: {team: web}}}}
precondition-list:
  preconditions: [{key: "{{ request.operation }}", operator: Equals, value: CREATE}]
  validate: {deny: {conditions: [{key: "{{ request.namespace }}", operator: NotEquals, value: "sh*"}]}}
workload-itself:
  preconditions: {all: [{key: '{{ request."object".metadata.labels.team || '''' }}', operator: Equals, value: data}]}
  validate: {deny: {}}
count:
  validate: {deny: {conditions: {any: [{key: "{{ request.object.spec.containers | length(@) }}", operator: GreaterThan, value: 1}]}}}
filter-on-number:
  match: {any: [{resources: {kinds: [Service]}}]}
  validate: {deny: {conditions: {all: [{key: "{{ request.object.spec.ports[?port < `100`] | length(@) }}", operator: Equals, value: 2}]}}}
in-range:
  match: {any: [{resources: {kinds: [Service]}}]}
  validate: {deny: {conditions: {all: [{key: "{{ request.object.spec.ports[].port }}", operator: AnyNotIn, value: 80-443}]}}}
all-in:
  validate: {deny: {conditions: {all: [{key: "{{ request.object.spec.containers[].name }}", operator: AllIn, value: [main]}]}}}
all-not-in:
  validate:
    deny: {conditions: {all: [{key: "{{ request.object.spec.[initContainers, containers][].image }}", operator: AllNotIn, value: ["registry.*", redis]}]}}
any-and-all:
  validate:
    deny:
      conditions:
        any:
          - {key: "{{ request.object.spec.hostNetwork || `false` }}", operator: Equals, value: true}
          - {key: "{{ request.object.spec.restartPolicy || '' }}", operator: Equals, value: Never}
        all: [{key: "{{ request.namespace }}", operator: Equals, value: shop}]
duration:
  match: {any: [{resources: {kinds: [Pod, Deployment]}}]}
  validate: {deny: {conditions: {all: [{key: '{{ request.object.metadata.annotations."example.test/ttl" || ''1s'' }}', operator: GreaterThan, value: 3600}]}}}
version:
  validate: {deny: {conditions: {all: [{key: '{{ request.object.metadata.annotations."example.test/version" || ''2.0.0'' }}', operator: LessThan, value: 1.10.0}]}}}
rules-of-role:
  match: {any: [{resources: {kinds: [ClusterRole]}}]}
  validate: {deny: {conditions: {any: [{key: secrets, operator: AnyIn, value: "{{ request.object.rules[].resources[] }}"}]}}}
list-in-json:
  match: {any: [{resources: {kinds: [ConfigMap]}}]}
  validate: {deny: {conditions: {all: [{key: b, operator: AnyIn, value: "{{ request.object.data.zones }}"}]}}}
context:
  context:
    - {name: allowed, variable: {value: {shop: [web, tidy], lab-1: [api]}}}
    - {name: app, variable: {jmesPath: request.object.metadata.labels.app, default: none}}
  validate: {deny: {conditions: {all: [{key: "{{ app }}", operator: AnyNotIn, value: '{{ allowed."{{ request.namespace }}" }}'}]}}}
images:
  validate: {deny: {conditions: {all: [{key: "{{ images.containers.*.registry }}", operator: AnyIn, value: [docker.io]}]}}}
image-path:
  validate: {deny: {conditions: {all: [{key: "{{ images.containers.main.path }}:{{ images.containers.main.tag }}", operator: AnyIn, value: ["redis:latest", "acme/*:3"]}]}}}
loop-pattern:
  validate: {foreach: [{list: "request.object.spec.[initContainers, containers][]", pattern: {image: "!busybox*"}}]}
loop-deny:
  validate:
    foreach:
      - list: request.object.spec.containers
        preconditions: {all: [{key: "{{ element.name }}", operator: Equals, value: main}]}
        deny: {conditions: {all: [{key: "{{ element.resources.limits.memory || '0' }}", operator: GreaterThan, value: 1Gi}]}}
loop-over-nothing: {validate: {foreach: [{list: "request.object.spec.volumes[]", pattern: {X(hostPath): null}}]}}
nested-loop:
  validate:
    foreach:
      - list: request.object.spec.containers
        foreach:
          - list: element0.env || `[]`
            deny: {conditions: {all: [{key: "{{ regex_match('PASSWORD$', element1.name) }}", operator: Equals, value: true}]}}
functions:
  validate:
    foreach:
      - list: request.object.spec.containers
        deny: {conditions: {all: [{key: "{{ to_upper(split(element.image, ':') | [-1]) }}", operator: Equals, value: LATEST}]}}
capabilities:
  validate:
    foreach:
      - list: request.object.spec.containers
        deny: {conditions: {all: [{key: "{{ element.securityContext.capabilities.add || `[]` }}", operator: AnyNotIn, value: [CHOWN]}]}}
baseline: {validate: {podSecurity: {level: baseline, version: latest}}}
restricted: {validate: {podSecurity: {level: restricted, version: v1.30}}}
baseline-with-exemptions:
  validate:
    podSecurity:
      level: baseline
      exclude: [{controlName: HostPath Volumes}, {controlName: Privileged Containers, images: ["ghcr.io/*"]}]
cel: {validate: {cel: {expressions: [{expression: "object.spec.containers.all(c, !c.image.endsWith(':latest'))"}]}}}
cel-variables:
  match: {any: [{resources: {kinds: [Deployment]}}]}
  celPreconditions: [{name: team, expression: "object.metadata.labels.team == 'web'"}]
  validate: {cel: {variables: [{name: count, expression: object.spec.replicas}], expressions: [{expression: variables.count == 2}]}}
excepted: {validate: {pattern: {spec: {containers: [{image: "!*:latest"}]}}}}
