package schema

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

// familiarTypes gives the part of a pod that a key stands for wherever charts and operators pass one on.
var familiarTypes = map[string]reflect.Type{
	"affinity":                  reflect.TypeFor[corev1.Affinity](),
	"tolerations":               reflect.TypeFor[[]corev1.Toleration](),
	"topologySpreadConstraints": reflect.TypeFor[[]corev1.TopologySpreadConstraint](),
	"podSecurityContext":        reflect.TypeFor[corev1.PodSecurityContext](),
	"securityContext":           reflect.TypeFor[corev1.SecurityContext](),
	"containerSecurityContext":  reflect.TypeFor[corev1.SecurityContext](),
	"livenessProbe":             reflect.TypeFor[corev1.Probe](),
	"readinessProbe":            reflect.TypeFor[corev1.Probe](),
	"startupProbe":              reflect.TypeFor[corev1.Probe](),
	"extraVolumes":              reflect.TypeFor[[]corev1.Volume](),
	"extraVolumeMounts":         reflect.TypeFor[[]corev1.VolumeMount](),
	"valueFrom":                 reflect.TypeFor[corev1.EnvVarSource](),
}

// CheckFamiliar finds the plain slips in the parts of a pod that lie in text with no schema, such as a chart's values.
// Whoever reads them can add fields and take other forms, so nothing else counts.
func CheckFamiliar(root object.Node) (faults []Fault) {
	root.Walk(func(n object.Node) bool {
		if n.Key() == "resources" {
			faults = append(faults, slipsInResources(n)...)
		}
		t := familiarTypes[n.Key()]
		if t == nil {
			return true
		}
		c := &checker{release: newestRelease}
		c.walk(&shapedNode{node: n, shape: shapeOf(t), parent: &shapedNode{node: n, shape: anyShape}})
		faults = append(faults, slices.DeleteFunc(c.faults, func(f Fault) bool {
			// A chart's own `port` or `enabled` can be one letter from a field, and a long word seldom is.
			const shortest = 7
			isMisspelt := f.Misspelt && len(f.MeantPaths) == 1 && len(f.At.Key()) >= shortest
			return !isMisspelt && (f.Code != "enum" || f.Value == nil)
		})...)
		return false
	})
	return faults
}

var almostQuantity = regexp.MustCompile(`^[0-9][0-9.,]* ?[A-Za-z]+$`)

func slipsInResources(resources object.Node) (faults []Fault) {
	misspelt := func(n object.Node, keys ...string) {
		if meant := spelling.Nearest(n.Key(), keys); meant != "" && !slices.Contains(keys, n.Key()) {
			path := n.Path()
			faults = append(faults, Fault{
				At: n, Code: "unknown", Text: "is an unknown field", Misspelt: true,
				MeantPaths: []object.Path{path[:len(path)-1].Child(meant)},
			})
		}
	}
	for _, part := range resources.Fields() {
		if part.Get("cpu").Exists() || part.Get("memory").Exists() {
			misspelt(part, "requests", "limits")
		}
	}
	for _, amount := range resources.Find("requests|limits.*") {
		misspelt(amount, "cpu", "memory")
		if _, parses := parseQuantity(amount.Str()); !parses && almostQuantity.MatchString(amount.Str()) {
			text := "must be " + formNames[quantityForm] + ", and " + Quote(amount) + " is not"
			faults = append(faults, Fault{At: amount, Code: "quantity", Text: text})
		}
	}
	return faults
}

// RequestsAboveLimits finds them under any `resources`. No definition checks that, and the pods are refused.
func RequestsAboveLimits(root object.Node) (faults []Fault) {
	root.Walk(func(n object.Node) bool {
		if !strings.HasSuffix(strings.ToLower(n.Key()), "resources") {
			return true
		}
		for _, request := range n.Find("**.requests.cpu|memory") {
			path := request.Path()
			limit := n.At(path[len(n.Path()):len(path)-2]).Get("limits", request.Key())
			// Some operators read a limit of 0 as none.
			if exceeds(request, limit) && limit.Scalar() != "0" {
				text := "is " + Quote(request) + ", which is above its limit of " + Quote(limit)
				faults = append(faults, Fault{At: request, Also: []object.Node{limit}, Code: "limit", Text: text})
			}
		}
		return false
	})
	return faults
}
