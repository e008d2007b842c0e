package quota_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// shared holds the classes that the pods name.
const shared = `
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: 1}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
overhead: {podFixed: {cpu: 50m, memory: 50Mi}}
`

// seeded writes random objects for one namespace.
type seeded struct {
	*rand.Rand
	namespace string
}

func (r seeded) pick(texts ...string) string { return texts[r.IntN(len(texts))] }

// rarely returns a text one time in some, and otherwise nothing.
func (r seeded) rarely(oneIn int, text string) string {
	if r.IntN(oneIn) > 0 {
		return ""
	}
	return text
}

// flow joins the parts that are not empty, for a map or a list on one line.
func flow(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func (r seeded) object(apiVersion, kind, name string, spec ...string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: %s}\nspec: {%s}\n---\n",
		apiVersion, kind, name, r.namespace, flow(spec...))
}

// contents is all but the quota. The Deployment "rolled" is the one that is updated.
func (r seeded) contents() string {
	return r.rarely(2, r.limitRange()) + r.deployment("rolled") + r.rarely(3, r.deployment("other")) +
		r.rarely(4, r.statefulSet()) +
		r.rarely(4, r.object("v1", "PersistentVolumeClaim", "data", r.claim())) +
		r.rarely(4, r.object("v1", "Service", "web", "ports: [{name: a, port: 80}, {name: b, port: 81}]", r.pick(
			"type: ClusterIP", "type: NodePort", "type: LoadBalancer, allocateLoadBalancerNodePorts: false")))
}

func (r seeded) limitRange() string {
	container := flow("type: Container", r.pick("default: {cpu: 400m, memory: 400Mi}", "default: {cpu: 150m}",
		"max: {cpu: 500m, memory: 1Gi}", "max: {cpu: 350m}, defaultRequest: {cpu: 100m, memory: 100Mi}"),
		r.rarely(2, r.pick("min: {memory: 100Mi}", "min: {cpu: 100m}")), r.rarely(6, "maxLimitRequestRatio: {cpu: 4}"))
	return r.object("v1", "LimitRange", "range", "limits: ["+flow("{"+container+"}",
		r.rarely(4, "{type: Pod, "+r.pick("max: {cpu: 900m}", "min: {cpu: 150m}")+"}"),
		r.rarely(3, "{type: PersistentVolumeClaim, min: {storage: 2Gi}, max: {storage: 6Gi}}"))+"]")
}

func (r seeded) claim() string {
	return flow("accessModes: [ReadWriteOnce]", r.rarely(2, "storageClassName: fast"),
		fmt.Sprintf("resources: {requests: {storage: %dGi}}", 1+r.IntN(7)))
}

func (r seeded) deployment(name string) string {
	return r.object("apps/v1", "Deployment", name, fmt.Sprint("replicas: ", 1+r.IntN(4)), r.pods(name), r.pick(
		"", "", "", "strategy: {type: Recreate}", "strategy: {rollingUpdate: {maxUnavailable: 1}}",
		"strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 2}}", "strategy: {rollingUpdate: {maxSurge: 0}}",
		"strategy: {rollingUpdate: {maxUnavailable: 40%}}"))
}

func (r seeded) statefulSet() string {
	return r.object("apps/v1", "StatefulSet", "store", fmt.Sprint("replicas: ", 1+r.IntN(2)), r.pods("store"),
		"podManagementPolicy: Parallel", "volumeClaimTemplates: [{metadata: {name: disk}, spec: {"+r.claim()+"}}]")
}

func (r seeded) pods(name string) string {
	inits := flow(r.rarely(4, r.container("first", "")), r.rarely(3, r.container("sidecar", "restartPolicy: Always")),
		r.rarely(3, r.container("last", "")))
	spec := flow("containers: ["+flow(r.container("app", ""), r.rarely(3, r.container("helper", "")))+"]",
		"initContainers: ["+inits+"]", "priorityClassName: "+r.pick("high", "high", "low"),
		r.rarely(4, "runtimeClassName: sandbox"))
	return fmt.Sprintf("selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {%s}}",
		name, spec)
}

func (r seeded) container(name, more string) string {
	asked := fmt.Sprintf("requests: {cpu: %dm, memory: %dMi}", 80+r.IntN(120), 90+r.IntN(110))
	most := "limits: {" + flow(fmt.Sprintf("cpu: %dm, memory: %dMi", 200+r.IntN(170), 200+r.IntN(200)),
		r.rarely(4, "ephemeral-storage: 1Gi"), r.rarely(4, "example.com/card: 1")) + "}"
	both := flow(asked, most)
	return "{" + flow("name: "+name, "image: shop:1", more,
		"resources: {"+r.pick(both, both, both, both, both, most, asked, "")+"}") + "}"
}

// lines picks what a quota limits, and its scope.
func (r seeded) lines() (names []string, scope string) {
	names = strings.Fields("cpu requests.cpu limits.cpu memory requests.memory limits.memory pods")
	scope = r.rarely(3, r.pick("scopes: [NotTerminating]", "scopes: [NotBestEffort]", "scopes: [Terminating]",
		"scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}",
		"scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [high]}]}"))
	r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	names = names[:1+r.IntN(3)]
	if scope == "" {
		names = append(names, strings.Fields(`count/pods limits.ephemeral-storage requests.example.com/card
			requests.storage persistentvolumeclaims fast.storageclass.storage.k8s.io/requests.storage
			services services.nodeports services.loadbalancers count/deployments.apps`)...)
	}
	return names, scope
}
