package admission

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Strictest is the Pod Security level that refuses the most.
var Strictest = api.LevelVersion{Level: api.LevelRestricted, Version: api.LatestVersion()}

// Violation is a Pod Security check that a workload's pods fail, in the words of the library.
type Violation struct {
	Reason, Detail string
	// Fields lists the fields at fault, and is never empty. They need not exist.
	Fields []object.Node
}

// ReachesNode reports whether the violation gives a pod access to its node.
func (v Violation) ReachesNode() bool {
	return slices.Contains([]string{"privileged", "host namespaces", "hostPath volumes"}, v.Reason)
}

var evaluator = sync.OnceValue(func() policy.Evaluator {
	checks, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		panic(err) // The library has refused its own checks.
	}
	return checks
})

// Violations returns the checks of a level that a workload's pods fail. A pod that does not decode fails none.
func Violations(o *object.Object, level api.LevelVersion) []Violation {
	template := o.PodTemplate()
	var pod corev1.PodTemplateSpec
	if !template.Get("spec").Exists() || object.Wrap(withoutUnknown(template)).Decode(&pod) != nil {
		return nil
	}
	var violations []Violation
	for _, result := range evaluator().EvaluatePod(level, &pod.ObjectMeta, &pod.Spec) {
		if result.Allowed {
			continue
		}
		fields := fieldsAtFault(template.Get("spec"), result)
		// A host path breaks the level whatever its value. Any other field must be known to prove a violation.
		uncertain := func(field object.Node) bool { return !field.AllKnown() && field.Key() != "hostPath" }
		if !slices.ContainsFunc(fields, uncertain) {
			violations = append(violations, Violation{result.ForbiddenReason, result.ForbiddenDetail, fields})
		}
	}
	return violations
}

// withoutUnknown copies a value with its unknown fields left out, since they need not have the right type.
func withoutUnknown(n object.Node) any {
	switch {
	case n.IsMap():
		fields := map[string]any{}
		for key, field := range n.Fields() {
			if field.Known() || key == "name" {
				fields[key] = withoutUnknown(field)
			}
		}
		return fields
	case n.IsList():
		var items []any
		for _, item := range n.Items() {
			if item.Known() {
				items = append(items, withoutUnknown(item))
			}
		}
		return items
	}
	return n.Value
}

// podFields and contextFields say which fields a check reads, of the pod and of its security contexts.
var (
	podFields = map[string][]string{
		"host namespaces":         {"hostNetwork", "hostPID", "hostIPC"},
		"hostPath volumes":        {"volumes[].hostPath"},
		"hostPort":                {"containers[].ports[].hostPort", "initContainers[].ports[].hostPort"},
		"forbidden sysctls":       {"securityContext.sysctls"},
		"probe or lifecycle host": {"containers[].*.*.host", "containers[].lifecycle.*.*.host"},
	}
	contextFields = map[string]string{
		"privileged":                        "privileged",
		"allowPrivilegeEscalation != false": "allowPrivilegeEscalation",
		"procMount":                         "procMount",
		"non-default capabilities":          "capabilities",
		"unrestricted capabilities":         "capabilities",
		"runAsNonRoot != true":              "runAsNonRoot",
		"runAsUser=0":                       "runAsUser",
		"seLinuxOptions":                    "seLinuxOptions",
		"seccompProfile":                    "seccompProfile",
		"hostProcess":                       "windowsOptions",
	}
)

// fieldsAtFault finds the fields that a result is about.
// The library says so only in prose, where it quotes the names of containers and volumes.
func fieldsAtFault(spec object.Node, result policy.CheckResult) []object.Node {
	var fields []object.Node
	isOff := func(n object.Node) bool { return n.Value == false }
	for _, pattern := range podFields[result.ForbiddenReason] {
		fields = append(fields, slices.DeleteFunc(spec.Find(pattern), isOff)...)
	}
	unnamed := func(n object.Node) bool {
		return !strings.Contains(result.ForbiddenDetail, `"`+n.Get("name").Str()+`"`)
	}
	if key, known := contextFields[result.ForbiddenReason]; known {
		for _, container := range slices.DeleteFunc(spec.Object.Containers(), unnamed) {
			fields = append(fields, container.Get("securityContext", key))
		}
		shared, blamesPod := spec.Get("securityContext", key), strings.HasPrefix(result.ForbiddenDetail, "pod ")
		if shared.Exists() && (blamesPod || !shared.AllKnown()) {
			fields = append(fields, shared)
		}
	}
	if result.ForbiddenReason == "restricted volume types" {
		fields = slices.DeleteFunc(spec.Get("volumes").Items(), unnamed)
	}
	if len(fields) == 0 {
		return []object.Node{spec}
	}
	return fields
}
