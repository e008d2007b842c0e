package analysis_test

import (
	"fmt"
	"strings"
	"testing"
)

// refusalRow is a fault with the appliers that refuse it. docs/appliers.md shows these rows.
type refusalRow struct {
	what, refusedBy string
	// before is the running object. Without it, after is installed.
	before, after string
	// repeatsText is set for a key or an object twice, which is sent as it is written.
	repeatsText bool
	// mergesOnly is set for a row that the appliers which replace do not get.
	mergesOnly bool
}

const (
	allMerging    = "client server flux helm3 helm4"
	allAppliers   = allMerging + " replace force4"
	allServerSide = "server flux helm4"
	// untyped are the server-side appliers that send an object as it is written.
	untyped = "server helm4"
)

// workloadWith takes more fields for its spec, its pod and its container.
func workloadWith(kind, spec, pod, container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: NAME}, spec: {
  selector: {matchLabels: {app: shop}},
  template: {metadata: {labels: {app: shop}}, spec: {containers: [{name: shop, image: "shop:1", %s}], %s}}, %s}}`,
		kind, container, pod, spec)
}

func inSpec(fields string) string        { return workloadWith("Deployment", fields, "", "") }
func inPod(fields string) string         { return workloadWith("Deployment", "", fields, "") }
func inContainer(fields string) string   { return workloadWith("Deployment", "", "", fields) }
func inStatefulSet(fields string) string { return workloadWith("StatefulSet", fields, "", "") }

func inPool(fields string) string {
	return `{apiVersion: shop.example.com/v1, kind: WorkerPool, metadata: {name: NAME},
  spec: {queue: orders, maxWorkers: 8, ` + fields + `}}`
}

func inService(fields string) string {
	return `{apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {ports: [{port: 80}], ` + fields + `}}`
}

func withPorts(ports string) string { return strings.Replace(inService(""), "{port: 80}", ports, 1) }

func withAliases(aliases string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: NAME},
  spec: {containers: [{name: shop, image: "shop:1"}], hostAliases: [` + aliases + `]}}`
}

// withVersions is a definition whose last version is the stored one.
func withVersions(names ...string) string {
	var versions []string
	for i, name := range names {
		versions = append(versions, fmt.Sprintf(
			"{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object}}}",
			name, i == len(names)-1))
	}
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: queues.NAME.example.com},
  spec: {group: NAME.example.com, scope: Namespaced, names: {plural: queues, kind: Queue},
    versions: [` + strings.Join(versions, ", ") + `]}}`
}

const tlsSecret = `{apiVersion: v1, kind: Secret, metadata: {name: NAME},
  type: kubernetes.io/tls, data: {tls.crt: YQ==}`

const settingsMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME, namespace: default}\ndata:\n  mode: safe\n"

var refusalRows = []refusalRow{
	{what: "an unknown field", refusedBy: untyped, after: inContainer("colour: red")},
	{what: "a misspelt field", refusedBy: untyped, after: inSpec("replica: 2")},
	{what: "an unknown field that is null", refusedBy: untyped, after: inContainer("colour: null")},
	{
		what: "an unknown field of a Role", refusedBy: allServerSide,
		after: "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: NAME}, colour: red}",
	},
	{what: "a required field misspelt", refusedBy: allMerging, after: inContainer("ports: [{containerport: 80}]")},
	{
		what: "a field newer than the server", refusedBy: allServerSide,
		after: `{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: NAME},
  spec: {serviceAccountTokenInSecrets: false}}`,
	},
	{what: "a field newer than Flux too", refusedBy: untyped, after: inPod("schedulingGroup: {podGroupName: a}")},
	{
		what: "a definition's rule twice", refusedBy: allServerSide,
		after: strings.Replace(withVersions("v1"), "type: object",
			`type: object, x-kubernetes-validations: [{rule: "true"}, {rule: "true"}]`, 1),
	},
	{
		what: "a rule twice, and an unknown field, under a definition's items",
		after: strings.Replace(withVersions("v1"), "type: object", `type: object, properties: {a: {type: array,
  items: {type: string, colour: red, x-kubernetes-validations: [{rule: "true"}, {rule: "true"}]}}}`, 1),
	},
	{what: "an unknown field of a custom kind", refusedBy: allServerSide, after: inPool("colour: red")},
	{what: "a null in a custom kind", refusedBy: allServerSide, after: inPool("store: null")},
	{what: "a null that is allowed or defaulted", after: inPool("paused: null, minWorkers: null, settings: {a: null}")},
	{what: "a key twice in a custom list", refusedBy: allMerging, after: inPool("ports: [{name: a}, {name: a}]")},
	{what: "a map key twice", refusedBy: "flux helm3 helm4", after: settingsMap + "  mode: fast\n", repeatsText: true},
	{
		what: "an object twice", refusedBy: "flux helm3 helm4",
		after: settingsMap + "---\n" + settingsMap, repeatsText: true,
	},
	{what: "a variable twice", refusedBy: allServerSide, after: inContainer("env: [{name: A}, {name: A, value: b}]")},
	{
		what: "a port and protocol twice", refusedBy: allServerSide,
		after: inContainer("ports: [{containerPort: 80}, {containerPort: 80, protocol: TCP}]"),
	},
	{
		what:  "a port on two protocols",
		after: inContainer("ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]"),
	},
	{what: "a pull secret twice", refusedBy: allServerSide, after: inPod("imagePullSecrets: [{name: a}, {name: a}]")},
	{what: "a null pull secret", refusedBy: untyped, after: inPod("imagePullSecrets: [null]")},
	{
		what: "a host alias twice", refusedBy: allServerSide,
		after: inPod("hostAliases: [{ip: 10.0.0.1}, {ip: 10.0.0.1}]"),
	},
	{
		what: "a port name twice", refusedBy: allMerging,
		after: inContainer("ports: [{name: a, containerPort: 80}, {name: a, containerPort: 81}]"),
	},
	{what: "a number as a label", refusedBy: allMerging, after: inPod("nodeSelector: {tier: 1}")},
	{
		what: "a number as the object's own label", refusedBy: "client server helm3 helm4",
		after: "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, labels: {tier: 1}}}",
	},
	{what: "a number beyond 32 bits", refusedBy: "client helm3", after: inSpec("revisionHistoryLimit: 4294967297")},

	{
		what: "an unknown field is added", refusedBy: untyped + " force4",
		before: inSpec(""), after: inSpec("colour: red"),
	},
	{
		what: "an unknown null is added", refusedBy: untyped + " force4",
		before: inSpec(""), after: inSpec("colour: null"),
	},
	{
		what: "a variable is repeated", refusedBy: allServerSide,
		before: inContainer("env: [{name: A}]"), after: inContainer("env: [{name: A}, {name: A, value: b}]"),
	},
	{
		what: "a Service's port is repeated", refusedBy: allServerSide + " replace force4",
		before: withPorts("{name: a, port: 80}"), after: withPorts("{name: a, port: 80}, {name: b, port: 80}"),
	},
	{
		what: "a Service's port name is repeated", refusedBy: allAppliers,
		before: withPorts("{name: a, port: 80}"), after: withPorts("{name: a, port: 80}, {name: a, port: 81}"),
	},
	{
		what: "a required key leaves stringData", refusedBy: "flux replace force4",
		before: tlsSecret + ", stringData: {tls.key: key}}", after: tlsSecret + "}",
	},
	{
		what: "a custom field turns null", refusedBy: allServerSide,
		before: inPool("surge: 1"), after: inPool("surge: null"),
	},
	{
		what: "Recreate over the default", refusedBy: allServerSide,
		before: inSpec(""), after: inSpec("strategy: {type: Recreate}"),
	},
	{
		what:   "Recreate over a written rollingUpdate",
		before: inSpec("strategy: {rollingUpdate: {maxSurge: 1}}"), after: inSpec("strategy: {type: Recreate}"),
	},
	{
		what: "OnDelete over the default", refusedBy: allMerging,
		before: inStatefulSet(""), after: inStatefulSet("updateStrategy: {type: OnDelete}"),
	},
	{
		what: "OnDelete with a null rollingUpdate", refusedBy: allServerSide,
		before: inStatefulSet(""), after: inStatefulSet("updateStrategy: {type: OnDelete, rollingUpdate: null}"),
	},
	{
		what:   "OnDelete over a written type",
		before: inStatefulSet("updateStrategy: {type: RollingUpdate}"),
		after:  inStatefulSet("updateStrategy: {type: OnDelete}"),
	},
	{
		what:   "OnDelete in a DaemonSet",
		before: workloadWith("DaemonSet", "", "", ""),
		after:  workloadWith("DaemonSet", "updateStrategy: {type: OnDelete}", "", ""),
	},
	{
		what: "a source for a volume that had none", refusedBy: allServerSide,
		before: inPod("volumes: [{name: a}]"), after: inPod("volumes: [{name: a, secret: {secretName: a}}]"),
	},
	{
		what: "another kind of volume and of probe",
		before: workloadWith("Deployment", "", "volumes: [{name: a, emptyDir: {}}]",
			"livenessProbe: {httpGet: {port: 80}}"),
		after: workloadWith("Deployment", "", "volumes: [{name: a, secret: {secretName: a}}]",
			"livenessProbe: {tcpSocket: {port: 80}}"),
	},
	{
		what:   "a headless Service loses its spec",
		before: inService("clusterIP: None"),
		after:  "{apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {}}",
	},
	{
		what:   "a quota's scope is repeated",
		before: "{apiVersion: v1, kind: ResourceQuota, metadata: {name: NAME}, spec: {scopes: [Terminating]}}",
		after: `{apiVersion: v1, kind: ResourceQuota, metadata: {name: NAME},
  spec: {scopes: [Terminating, Terminating]}}`,
	},
	{
		what: "a Pod's host alias is repeated", refusedBy: allServerSide,
		before: withAliases("{ip: 10.0.0.1}"), after: withAliases("{ip: 10.0.0.1}, {ip: 10.0.0.1}"),
		mergesOnly: true,
	},
	{what: "a LoadBalancer turns ClusterIP", before: inService("type: LoadBalancer"), after: inService("")},
	{
		what: "a headless Service turns LoadBalancer", refusedBy: allAppliers,
		before: inService("clusterIP: None"), after: inService("type: LoadBalancer"),
	},
	{
		what: "the stored version is dropped", refusedBy: allAppliers,
		before: withVersions("v1beta1"), after: withVersions("v1"),
	},
	{what: "the stored version stays listed", before: withVersions("v1beta1"), after: withVersions("v1beta1", "v1")},
}

func tableAttempts(t *testing.T, applier realApplier) (attempts []attempt) {
	for i, row := range refusalRows {
		one := attempt{name: fmt.Sprintf("%s-r%04d", applier.name, i), what: row.what, row: &row}
		one.text = strings.ReplaceAll(row.after, "NAME", one.name)
		if one.after = copyNamed(t, objectsOfText(t, one.text)[0], one.name, false); !row.repeatsText {
			one.text = asYAML(t, one.after.Content())
		}
		if row.before != "" {
			before := objectsOfText(t, strings.ReplaceAll(row.before, "NAME", one.name))[0]
			one.before = copyNamed(t, before, one.name, true)
		}
		if !applier.replaces || (one.before != nil && !row.mergesOnly) {
			attempts = append(attempts, one)
		}
	}
	return attempts
}
