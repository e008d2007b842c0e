package admission

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Request is the creation or the update of an object. It survives JSON.
type Request struct {
	// Old is nil for a creation. Both have their defaults.
	Old, Object *object.Object
	// Namespace is nil if git does not show it, or if the policy does not ask.
	Namespace *object.Object
	// Made is set for a pod that a workload makes.
	Made bool
}

// Rewritten returns an object that has the identity of o, and other content.
func Rewritten(o *object.Object, content map[string]any) *object.Object {
	return &object.Object{
		ID: o.ID, APIVersion: o.APIVersion, JSON: object.Wrap(content).JSON(), Random: o.Random, Cluster: o.Cluster,
	}
}

// Operation is CREATE or UPDATE.
func (r *Request) Operation() string {
	if r.Old == nil {
		return "CREATE"
	}
	return "UPDATE"
}

// Namespaced reports whether the object lies in a namespace, whose name need not be known.
func (r *Request) Namespaced() bool { return !r.Object.ClusterScoped() }

func kindOf(o *object.Object) runtimeschema.GroupVersionKind {
	return runtimeschema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
}

// ResourceOf guesses the name that the API has for the objects of a kind.
func ResourceOf(o *object.Object) runtimeschema.GroupVersionResource {
	plural, singular := meta.UnsafeGuessKindToResource(kindOf(o))
	if strings.HasSuffix(singular.Resource, "ay") || strings.HasSuffix(singular.Resource, "ey") {
		plural.Resource = singular.Resource + "s"
	}
	return plural
}

// Review is the request as a webhook gets it, without the user.
func (r *Request) Review() map[string]any {
	o := r.Object
	review := map[string]any{
		"operation": r.Operation(), "name": o.Name, "object": o.Content(), "oldObject": nil, "dryRun": false,
		"kind":     map[string]any{"group": o.Group, "version": o.Version(), "kind": o.Kind},
		"resource": map[string]any{"group": o.Group, "version": o.Version(), "resource": ResourceOf(o).Resource},
	}
	review["requestKind"], review["requestResource"] = review["kind"], review["resource"]
	if r.Namespaced() {
		review["namespace"] = o.Namespace
	}
	if r.Old != nil {
		review["oldObject"] = r.Old.Content()
	}
	return review
}

// namespace is the Namespace that the object is, or lies in. If it was not seen, it has only its name.
func (r *Request) namespace() (namespace *corev1.Namespace, seen bool) {
	written, name := r.Object, r.Object.Name
	if !written.Is("", "Namespace") {
		written, name = r.Namespace, r.Object.Namespace
	}
	namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: written.Labels(), Annotations: written.Get("metadata", "annotations").StringMap(),
	}}
	namespace.Labels[corev1.LabelMetadataName] = name
	return namespace, written != nil
}

// InNamespace tests the name of the Namespace that the object is, or lies in. Any other object has the name "".
func (r *Request) InNamespace(test func(name string) bool) Match {
	namespace, _ := r.namespace()
	if (r.Namespaced() && namespace.Name == "") || object.HasPlaceholder(namespace.Name) {
		return Unknown(DependsOnNamespace)
	}
	return If(test(namespace.Name))
}

// NamespaceMeets reports whether the Namespace that the object is, or lies in, meets a selector.
func (r *Request) NamespaceMeets(selector *metav1.LabelSelector) Match {
	if selector == nil || selector.Size() == 0 {
		return Yes
	}
	namespace, seen := r.namespace()
	if r.InNamespace(func(string) bool { return true }) != Yes {
		return Unknown(DependsOnNamespace)
	}
	if seen {
		return Selects(selector, namespace.Labels)
	}
	byName := selector.DeepCopy()
	maps.DeleteFunc(byName.MatchLabels, func(key, _ string) bool { return key != corev1.LabelMetadataName })
	byName.MatchExpressions = slices.DeleteFunc(byName.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
		return e.Key != corev1.LabelMetadataName
	})
	if byName.Size() < selector.Size() {
		return Selects(byName, namespace.Labels).And(Unknown(DependsOnNamespace))
	}
	return Selects(selector, namespace.Labels)
}

// ReadsUnknown reports whether a policy's text mentions a field whose value is unknown. params can be nil.
func (r *Request) ReadsUnknown(text string, params *object.Object) bool {
	if r.Object.Namespace == "" && r.Namespaced() && strings.Contains(text, "namespace") {
		return true
	}
	if strings.Contains(text, "namespaceObject") && r.Namespace == nil {
		return true
	}
	return MentionsUnknown(text, r.Object, r.Old, params)
}

// MentionsUnknown reports whether text names a field that has an unknown value in one of the objects.
func MentionsUnknown(text string, objects ...*object.Object) bool {
	return slices.ContainsFunc(objects, func(o *object.Object) bool {
		return o.Root().Any(func(n object.Node) bool { return !n.Known() && mentions(text, n.Path()) })
	})
}

// mentions reports whether text names the field, or the free-form map that holds it.
func mentions(text string, path object.Path) bool {
	keys := slices.DeleteFunc(path, func(step object.Step) bool { return step.Item })
	last := len(keys) - 1
	if last < 0 {
		return true
	}
	inMap := last > 0 && slices.Contains([]string{"labels", "annotations", "data", "stringData"}, keys[last-1].Key)
	return strings.Contains(text, keys[last].Key) || (inMap && strings.Contains(text, "."+keys[last-1].Key))
}

var objectField = regexp.MustCompile(`\bobject((?:\.\??\w+)+)(\(?)`)

// FieldRead is the deepest field of the object that an expression names.
func FieldRead(text string) object.Path {
	var deepest []string
	for _, match := range objectField.FindAllStringSubmatch(text, -1) {
		keys := strings.Split(strings.ReplaceAll(match[1], "?", ""), ".")[1:]
		if isCall := match[2] != ""; isCall {
			keys = keys[:len(keys)-1]
		}
		if len(keys) > len(deepest) {
			deepest = keys
		}
	}
	return object.Keys(deepest...)
}
