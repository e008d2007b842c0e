package admission

import (
	"context"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	apiadmission "k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Request is the creation or the update of an object.
type Request struct {
	// Old is nil for a creation.
	Old, Object *object.Object
	// Namespace returns the object's Namespace, or nil if the repository does not have it.
	Namespace func() *object.Object
	// Admitted returns an object's content with its defaults.
	Admitted func(*object.Object) map[string]any
}

func (r *Request) operation() admissionv1.OperationType {
	if r.Old == nil {
		return admissionv1.Create
	}
	return admissionv1.Update
}

func (r *Request) kind() runtimeschema.GroupVersionKind {
	return runtimeschema.FromAPIVersionAndKind(r.Object.APIVersion, r.Object.Kind)
}

func (r *Request) resource() runtimeschema.GroupVersionResource {
	plural, singular := meta.UnsafeGuessKindToResource(r.kind())
	if strings.HasSuffix(singular.Resource, "ay") || strings.HasSuffix(singular.Resource, "ey") {
		plural.Resource = singular.Resource + "s"
	}
	return plural
}

// Matches reports whether the request is known to be one that a policy or a binding selects.
func (r *Request) Matches(match *admissionv1.MatchResources) bool {
	if match == nil {
		return true
	}
	covers := func(rule admissionv1.NamedRuleWithOperations) bool {
		return r.coveredBy(rule, match.MatchPolicy != nil && *match.MatchPolicy == admissionv1.Exact)
	}
	included := len(match.ResourceRules) == 0 || slices.ContainsFunc(match.ResourceRules, covers)
	if !included || slices.ContainsFunc(match.ExcludeResourceRules, covers) {
		return false
	}
	selects := func(o *object.Object) bool { return o != nil && Selects(match.ObjectSelector, o.Labels()) }
	return (selects(r.Object) || selects(r.Old)) && r.namespaceMatches(match.NamespaceSelector)
}

func (r *Request) coveredBy(rule admissionv1.NamedRuleWithOperations, exactVersion bool) bool {
	o := r.Object
	scope := admissionv1.NamespacedScope
	if object.ClusterScoped(o.Group, o.Kind) {
		scope = admissionv1.ClusterScope
	}
	resource := r.resource().Resource
	versionMatches := !exactVersion || admits(rule.APIVersions, o.Version())
	resourceMatches := admits(rule.Resources, resource) ||
		slices.Contains(rule.Resources, "*/*") || slices.Contains(rule.Resources, resource+"/*")
	scopeMatches := rule.Scope == nil || admits([]admissionv1.ScopeType{*rule.Scope}, scope)
	nameMatches := len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, o.Name)
	return admits(rule.Operations, r.operation()) && admits(rule.APIGroups, o.Group) &&
		versionMatches && resourceMatches && scopeMatches && nameMatches
}

func admits[T ~string](listed []T, value T) bool {
	return slices.Contains(listed, "*") || slices.Contains(listed, value)
}

// Selects reports whether labels meet a selector. A missing selector takes all.
func Selects(selector *metav1.LabelSelector, set map[string]string) bool {
	if selector == nil {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(set))
}

func (r *Request) namespaceMatches(selector *metav1.LabelSelector) bool {
	o := r.Object
	outsideNamespaces := object.ClusterScoped(o.Group, o.Kind) && o.Kind != "Namespace"
	if selector == nil || selector.Size() == 0 || outsideNamespaces {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return false
	}
	// Of a namespace that the repository does not have, only the name is known.
	requirements, _ := parsed.Requirements()
	byNameOnly := !slices.ContainsFunc(requirements, func(requirement labels.Requirement) bool {
		return requirement.Key() != corev1.LabelMetadataName
	})
	namespace, seen := r.namespace()
	return namespace.Name != "" && (seen || byNameOnly) && parsed.Matches(labels.Set(namespace.Labels))
}

func (r *Request) namespace() (namespace *corev1.Namespace, seen bool) {
	written, name := r.Object, r.Object.Name
	if !written.Is("", "Namespace") {
		written, name = r.Namespace(), r.Object.Namespace
	}
	namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: written.Labels(), Annotations: written.Get("metadata", "annotations").StringMap(),
	}}
	namespace.Labels[corev1.LabelMetadataName] = name
	return namespace, written != nil
}

func (r *Request) asServed(o *object.Object) runtime.Object {
	if o == nil {
		return nil
	}
	served := &unstructured.Unstructured{Object: r.Admitted(o)}
	served.SetNamespace(o.Namespace)
	return served
}

func (r *Request) evaluate(
	ctx context.Context, expressions plugincel.ConditionEvaluator, params *object.Object, budget int64,
) ([]plugincel.EvaluationResult, error) {
	now, old, o := r.asServed(r.Object), r.asServed(r.Old), r.Object
	record := apiadmission.NewAttributesRecord(
		now, old, r.kind(), o.Namespace, o.Name, r.resource(), "",
		apiadmission.Operation(r.operation()), nil, false, nil,
	)
	attributes := &apiadmission.VersionedAttributes{
		Attributes:         record,
		VersionedKind:      r.kind(),
		VersionedObject:    apiadmission.NewLazyObject(now),
		VersionedOldObject: apiadmission.NewLazyObject(old),
	}
	var namespace *corev1.Namespace
	if !object.ClusterScoped(o.Group, o.Kind) {
		namespace, _ = r.namespace()
	}
	resource, kind := metav1.GroupVersionResource(r.resource()), metav1.GroupVersionKind(r.kind())
	request := plugincel.CreateAdmissionRequest(record, resource, kind)
	variables := plugincel.OptionalVariableBindings{VersionedParams: r.asServed(params)}
	results, _, err := expressions.ForInput(ctx, attributes, request, variables, namespace, budget)
	return results, err
}

// message is the result of a validation's message expression, or "".
// It is always "" where a Secret takes part, since it could quote the Secret's values.
func (r *Request) message(
	ctx context.Context, messages plugincel.ConditionEvaluator, params *object.Object, i int,
) string {
	if r.Object.Kind == "Secret" || (params != nil && params.Kind == "Secret") {
		return ""
	}
	results, err := r.evaluate(ctx, messages, params, celconfig.RuntimeCELCostBudget)
	if err != nil || results[i].Error != nil {
		return ""
	}
	text, _ := results[i].EvalResult.Value().(string)
	return text[:min(len(text), celconfig.MaxEvaluatedMessageExpressionSizeBytes)]
}

// readsUnknown reports whether an expression mentions a field whose value is unknown.
func (r *Request) readsUnknown(text string, params *object.Object) bool {
	namespaceUnknown := r.Object.Namespace == "" && !object.ClusterScoped(r.Object.Group, r.Object.Kind)
	reads := (namespaceUnknown && strings.Contains(text, "namespace")) ||
		(strings.Contains(text, "namespaceObject") && r.Namespace() == nil)
	for _, o := range []*object.Object{r.Object, r.Old, params} {
		o.Root().Walk(func(n object.Node) bool {
			if !n.Known() {
				reads = reads || mentions(text, n.Path())
			}
			return !reads
		})
	}
	return reads
}

// mentions reports whether text names the field, or the free-form map that holds it.
func mentions(text string, path object.Path) bool {
	keys := slices.DeleteFunc(path, func(step object.Step) bool { return step.Item })
	last := len(keys) - 1
	inMap := last > 0 && slices.Contains([]string{"labels", "annotations", "data", "stringData"}, keys[last-1].Key)
	return strings.Contains(text, keys[last].Key) || (inMap && strings.Contains(text, "."+keys[last-1].Key))
}

var objectField = regexp.MustCompile(`\bobject((?:\.\??\w+)+)(\(?)`)

// fieldRead is the deepest field of the object that an expression names.
func (r *Request) fieldRead(text string) object.Node {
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
	return r.Object.Get(deepest...)
}
