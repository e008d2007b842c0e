package admission

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	apiadmission "k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Program is the CEL of a policy. It is compiled when it first judges something.
type Program struct {
	spec     admissionv1.ValidatingAdmissionPolicySpec
	compiled func() (*evaluators, error)
}

type evaluators struct {
	conditions, validations, messages plugincel.ConditionEvaluator
}

// NewProgram takes the expressions of a policy.
func NewProgram(spec admissionv1.ValidatingAdmissionPolicySpec) *Program {
	p := &Program{spec: spec}
	p.compiled = sync.OnceValues(p.compile)
	return p
}

// expression is what the compiler takes.
type expression struct {
	name, text string
	returns    []*cel.Type
}

func (e expression) GetName() string          { return e.name }
func (e expression) GetExpression() string    { return e.text }
func (e expression) ReturnTypes() []*cel.Type { return e.returns }

var asksWhoApplies = regexp.MustCompile(`\bauthorizer\b|\buserInfo\b`)

func (p *Program) compile() (*evaluators, error) {
	baseEnv := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	compiler, err := plugincel.NewCompositedCompiler(baseEnv)
	if err != nil {
		return nil, err
	}
	declared := plugincel.OptionalVariableDeclarations{HasParams: p.spec.ParamKind != nil, HasAuthorizer: true}
	for _, variable := range p.spec.Variables {
		written := expression{variable.Name, variable.Expression, []*cel.Type{cel.AnyType, cel.DynType}}
		result := compiler.CompileAndStoreVariable(written, declared, environment.StoredExpressions)
		if result.Error != nil {
			return nil, result.Error
		}
	}
	var conditions, validations, messages []plugincel.ExpressionAccessor
	for _, condition := range p.spec.MatchConditions {
		conditions = append(conditions, expression{text: condition.Expression, returns: []*cel.Type{cel.BoolType}})
	}
	for _, validation := range p.spec.Validations {
		validations = append(validations, expression{text: validation.Expression, returns: []*cel.Type{cel.BoolType}})
		message := cmp.Or(validation.MessageExpression, `""`)
		messages = append(messages, expression{text: message, returns: []*cel.Type{cel.StringType}})
	}
	compiled := &evaluators{
		conditions:  compiler.CompileCondition(conditions, declared, environment.StoredExpressions),
		validations: compiler.CompileCondition(validations, declared, environment.StoredExpressions),
		messages:    compiler.CompileCondition(messages, declared, environment.StoredExpressions),
	}
	errs := slices.Concat(compiled.conditions.CompilationErrors(), compiled.validations.CompilationErrors())
	return compiled, errors.Join(errs...)
}

// withVariables is an expression followed by those of the variables that it uses.
func (p *Program) withVariables(text string) string {
	for _, variable := range slices.Backward(p.spec.Variables) {
		if strings.Contains(text, "variables."+variable.Name) {
			text += "\n" + variable.Expression
		}
	}
	return text
}

func notCompiled(err error) string {
	first, _, _ := strings.Cut(err.Error(), "\n")
	return "leadline cannot compile its CEL (" + first + ")"
}

// Applies reports whether a request meets the match conditions. params can be nil.
func (p *Program) Applies(ctx context.Context, r *Request, params *object.Object) Match {
	if len(p.spec.MatchConditions) == 0 {
		return Yes
	}
	compiled, err := p.compiled()
	if err != nil {
		return Unknown(notCompiled(err))
	}
	broken := Unknown("a match condition cannot be evaluated")
	conditions, err := r.evaluate(ctx, compiled.conditions, params, celconfig.RuntimeCELCostBudgetMatchConditions)
	if err != nil {
		return broken
	}
	return All(conditions, func(result plugincel.EvaluationResult) Match {
		switch text := p.withVariables(result.ExpressionAccessor.GetExpression()); {
		case asksWhoApplies.MatchString(text):
			return Unknown(DependsOnUser)
		case r.ReadsUnknown(text, params):
			return Unknown(DependsOnValue)
		case result.Error != nil:
			return broken
		}
		return If(result.EvalResult == types.True)
	})
}

// Judge returns the validations that a request fails, with no action. params can be nil.
func (p *Program) Judge(ctx context.Context, r *Request, params *object.Object) Verdict {
	compiled, err := p.compiled()
	if err != nil {
		return NotRun(notCompiled(err))
	}
	return p.Applies(ctx, r, params).Then(func() Verdict { return p.validate(ctx, compiled, r, params) })
}

func (p *Program) validate(ctx context.Context, compiled *evaluators, r *Request, params *object.Object) Verdict {
	broken := NotRun("a validation cannot be evaluated, or costs too much")
	results, err := r.evaluate(ctx, compiled.validations, params, celconfig.RuntimeCELCostBudget)
	if err != nil {
		return broken
	}
	var verdict Verdict
	for i, result := range results {
		validation := p.spec.Validations[i]
		text := p.withVariables(validation.Expression)
		switch {
		case asksWhoApplies.MatchString(text):
			verdict.Add(NotRun(DependsOnUser))
		case result.EvalResult == types.True:
		case r.ReadsUnknown(text, params):
			verdict.Add(NotRun(DependsOnValue))
		case result.Error != nil && !lacksWrittenField(result.Error):
			verdict.Add(broken)
		case result.Error == nil || p.spec.FailurePolicy == nil || *p.spec.FailurePolicy == admissionv1.Fail:
			computed := r.message(ctx, compiled.messages, params, i)
			verdict.Refusals = append(verdict.Refusals, Refusal{
				Check:   validation.Expression,
				Message: cmp.Or(computed, validation.Message, "failed expression: "+validation.Expression),
				Field:   FieldRead(text),
			})
		}
	}
	return verdict
}

func asServed(o *object.Object) runtime.Object {
	if o == nil {
		return nil
	}
	return &unstructured.Unstructured{Object: o.Content()}
}

func (r *Request) evaluate(
	ctx context.Context, expressions plugincel.ConditionEvaluator, params *object.Object, budget int64,
) ([]plugincel.EvaluationResult, error) {
	now, old, o := asServed(r.Object), asServed(r.Old), r.Object
	record := apiadmission.NewAttributesRecord(
		now, old, kindOf(o), o.Namespace, o.Name, ResourceOf(o), "",
		apiadmission.Operation(r.Operation()), nil, false, nil,
	)
	attributes := &apiadmission.VersionedAttributes{
		Attributes:         record,
		VersionedKind:      kindOf(o),
		VersionedObject:    apiadmission.NewLazyObject(now),
		VersionedOldObject: apiadmission.NewLazyObject(old),
	}
	var namespace *corev1.Namespace
	if r.Namespaced() {
		namespace, _ = r.namespace()
	}
	resource, kind := metav1.GroupVersionResource(ResourceOf(o)), metav1.GroupVersionKind(kindOf(o))
	request := plugincel.CreateAdmissionRequest(record, resource, kind)
	variables := plugincel.OptionalVariableBindings{VersionedParams: asServed(params)}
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
	return text
}

var missingKey = regexp.MustCompile(`no such key: (\S+)$`)

// serverWritten lists the fields that the server, or one of its own plugins, may add before a policy runs.
var serverWritten = strings.Fields(`uid creationTimestamp generation resourceVersion managedFields status namespace
	serviceAccount serviceAccountName priority preemptionPolicy enableServiceLinks tolerations volumes volumeMounts
	requests limits clusterIP clusterIPs ipFamilies ipFamilyPolicy nodePort internalTrafficPolicy externalTrafficPolicy
	allocateLoadBalancerNodePorts storageClassName ingressClassName policyTypes protocol rollingUpdate selector
	finalizers apiGroup podReplacementPolicy manualSelector revisionHistoryLimit persistentVolumeClaimRetentionPolicy`)

// lacksWrittenField reports whether an expression failed on a field that the real object would lack too.
func lacksWrittenField(err error) bool {
	match := missingKey.FindStringSubmatch(err.Error())
	return match != nil && !slices.Contains(serverWritten, match[1])
}
