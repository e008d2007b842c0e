package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func TestConstraintsNameRealFields(t *testing.T) {
	for goType, c := range constraintTable() {
		checked, defaulted := slices.Collect(maps.Keys(c.checks)), slices.Collect(maps.Keys(c.defaults))
		for _, key := range slices.Concat(c.required, checked, defaulted) {
			if _, exists := shapeOf(goType).fields[key]; !exists {
				t.Errorf("%s has no field %q", goType, key)
			}
		}
	}
}

func parse(t *testing.T, text string) *object.Object {
	t.Helper()
	objects, err := object.Decode([]byte(text), object.Origin{})
	must(t, err)
	return objects[0]
}

// brief writes each fault as its path, then what was meant.
func brief(faults []Fault) []string {
	var lines []string
	for _, fault := range faults {
		line := fault.At.Path().String()
		for _, path := range fault.MeantPaths {
			line += " -> " + path.String()
		}
		if fault.Value != nil {
			line += fmt.Sprintf(" = %#v", fault.Value)
		}
		if fault.Doubt != Certain {
			line += " ?"
		}
		lines = append(lines, line)
	}
	return lines
}

func pod(spec string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {" + spec + "}}"
}

func container(fields string) string { return pod("containers: [{name: c, image: i, " + fields + "}]") }

func TestBuiltInFaultsSayWhatWasMeant(t *testing.T) {
	const c = "spec.containers[name=c]."
	for _, test := range []struct{ name, object, want string }{
		{
			"a typo in a required key is one fault",
			pod("containers: [{name: c, imgae: i}]"),
			c + "imgae -> " + c + "image",
		},
		{"a level too high", container("limits: {cpu: 1}"), c + "limits -> " + c + "resources.limits"},
		{"a level too low", container("nodeSelector: {a: b}"), c + "nodeSelector -> spec.nodeSelector"},
		{
			"a container's setting in the pod's context",
			pod("securityContext: {privileged: false}, containers: [{name: c, image: i, securityContext: {}}]"),
			"spec.securityContext.privileged -> " + c + "securityContext.privileged",
		},
		{
			"misplaced volumes explain their mount",
			container("volumeMounts: [{name: v, mountPath: /v}], volumes: [{name: v}]"),
			c + "volumes -> spec.volumes",
		},
		{
			"a typo in a mount's name",
			pod("volumes: [{name: cache}], " +
				"containers: [{name: c, image: i, volumeMounts: [{name: cahce, mountPath: /v}]}]"),
			c + `volumeMounts[name=cahce].name = "cache"`,
		},
		{"a boolean for a string", container("args: [true]"), c + `args[0] = "true"`},
		{"a quoted number", container(`ports: [{containerPort: "80"}]`), c + "ports[0].containerPort = 80"},
		{
			"a quoted port is a name",
			container(`livenessProbe: {tcpSocket: {port: "80"}}`),
			c + "livenessProbe.tcpSocket.port = 80",
		},
		{"a leading zero has two readings", container(`ports: [{containerPort: "080"}]`), c + "ports[0].containerPort"},
		{"a unit of bytes", container("resources: {limits: {memory: 512MB}}"), c + `resources.limits.memory = "512Mi"`},
		{
			"an exponent that would take minutes",
			container(`resources: {limits: {cpu: "1e-999999999"}}`),
			c + "resources.limits.cpu",
		},
		{"nulls", container("env: null, resources: {limits: null}"), ""},
		{"an unknown null", container("nonsense: null"), "spec.containers[name=c].nonsense"},
		{
			"a status is not validated",
			`{apiVersion: v1, kind: Service, metadata: {name: s},
				spec: {ports: [{port: 1}]}, status: {conditions: [{}]}}`,
			"",
		},
		{
			"a field of a later release",
			container("livenessProbe: {httpGet: {port: 80, protocol: HTTP2}}"),
			c + "livenessProbe.httpGet.protocol ?",
		},
		{
			"a kind in another group",
			"{apiVersion: v1, kind: Deployment, metadata: {name: d}}",
			`apiVersion = "apps/v1"`,
		},
		{
			"a typo in the group",
			"{apiVersion: networking.k8.io/v1, kind: Ingress, metadata: {name: d}}",
			`apiVersion = "networking.k8s.io/v1"`,
		},
		{"a typo in the kind", "{apiVersion: v1, kind: Configmap, metadata: {name: d}}", `kind = "ConfigMap"`},
		{
			"someone else's kind of the same name",
			"{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: d}, spec: {template: {}}}",
			"",
		},
		{"a file that only looks like an object", "{apiVersion: v1alpha1, kind: LinkConfig}", ""},
		{
			"an encrypted Secret",
			`{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: "ENC[AES256_GCM,data:x]"}, sops: {mac: x}}`,
			"",
		},
		{
			"a CRD's property with no type",
			`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.io},
				spec: {group: b.io, scope: Cluster, names: {plural: as, kind: A}, versions: [
					{name: v1, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {}}}}}]}}`,
			"spec.versions[name=v1].schema.openAPIV3Schema.properties.spec.type",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			faults, _ := CheckBuiltIn(parse(t, test.object), 34)
			if diff := cmp.Diff(test.want, strings.Join(brief(faults), "\n")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFieldsFollowTheRelease(t *testing.T) {
	o := parse(t, pod("resourceClaims: [{name: gpu, source: {resourceClaimName: gpu}}], "+
		"containers: [{name: c, image: i}]"))
	for release, want := range map[Release]int{25: 1, 26: 0, 30: 0, 31: 1, 99: 1} {
		if faults, _ := CheckBuiltIn(o, release); len(faults) != want {
			t.Errorf("in %s: %v", release, brief(faults))
		}
	}
}

func TestFaultsNeverHoldASecretsValue(t *testing.T) {
	secret := parse(t, `{apiVersion: v1, kind: Secret, metadata: {name: s}, type: kubernetes.io/dockerconfigjson,
		immutable: hunter2, data: {a: hunter2!}, stringData: {pin: 271828, .dockerconfigjson: hunter2}}`)
	faults, _ := CheckBuiltIn(secret, 34)
	if len(faults) != 4 {
		t.Errorf("faults: %v", brief(faults))
	}
	for _, fault := range faults {
		shown := fmt.Sprint(fault.Text, fault.Code, fault.Value)
		if strings.Contains(shown, "hunter2") || strings.Contains(shown, "271828") {
			t.Errorf("%s shows its value: %s", fault.At.Path(), shown)
		}
	}
}

func TestCustomFaults(t *testing.T) {
	crd := FromCRD(load(t, "definition.yaml")[0], "v1")
	own, err := FromJSONSchema([]byte(`{"type": "object",
		"definitions": {"node": {"type": "object", "additionalProperties": false,
		"properties": {"size": {"type": ["integer", "null"], "minimum": 1}, "next": {"$ref": "#/definitions/node"}}}},
		"properties": {"spec": {"$ref": "#/definitions/node"}}}`), false)
	must(t, err)
	application := Bundled("argoproj.io/v1alpha1", "Application")
	release := Bundled("helm.toolkit.fluxcd.io/v2", "HelmRelease")
	const pool, app = "queue: q, maxWorkers: 3, ", "project: p, destination: {}, "
	for _, test := range []struct {
		name       string
		definition *Definition
		spec, want string
	}{
		{"a required field with a default", crd, pool, ""},
		{"a rule sees defaults", crd, "queue: q, maxWorkers: 0", "spec"},
		{"an enum", crd, pool + "mode: batch", `spec.mode = "Batch"`},
		{"a key with dots", crd, pool + "labels: {a.b/c: more-than-twenty-characters}", `spec.labels["a.b/c"]`},
		{"a repeated key of a list", crd, pool + "ports: [{name: a}, {name: a}]", "spec.ports[1]"},
		{"alternatives are one fault", crd, pool + "store: {}", "spec.store"},
		{"kept fields", crd, pool + "settings: {any: thing}", ""},
		{
			"a schema that refers to itself", own,
			"next: {next: {size: 0, sise: 1}}",
			"spec.next.next.sise\nspec.next.next.size",
		},
		{
			"a misplaced sync option", application,
			app + "syncPolicy: {automated: {}, prune: true}",
			"spec.syncPolicy.prune -> spec.syncPolicy.automated.prune",
		},
		{"a field that a newer release may have", application, app + "teleport: true", "spec.teleport ?"},
		{
			"a version outside the chart's spec", release,
			"interval: 1h, chart: {version: 1.0.0, spec: {chart: c, sourceRef: {kind: HelmRepository, name: r}}}",
			"spec.chart.version -> spec.chart.spec.version",
		},
		{"days are no duration", release, "interval: 1d, chartRef: {kind: OCIRepository, name: r}", "spec.interval"},
	} {
		t.Run(test.name, func(t *testing.T) {
			const header = "apiVersion: shop.example.com/v1, kind: WorkerPool, metadata: {name: w}"
			faults := test.definition.Check(t.Context(), parse(t, "{"+header+", spec: {"+test.spec+"}}"))
			if diff := cmp.Diff(test.want, strings.Join(brief(faults), "\n")); diff != "" {
				t.Error(diff)
			}
		})
	}
}
