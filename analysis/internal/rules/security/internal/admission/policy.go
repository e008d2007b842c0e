// Package admission runs the API server's own admission checks on an object:
// Pod Security and ValidatingAdmissionPolicies.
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
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Policy is a ValidatingAdmissionPolicy. Its expressions are compiled when it first matches something.
type Policy struct {
	Object   *object.Object
	Spec     admissionv1.ValidatingAdmissionPolicySpec
	compiled func() (*program, error)
}

type program struct {
	conditions, validations, messages plugincel.ConditionEvaluator
}

// NewPolicy reads a policy.
func NewPolicy(o *object.Object) (*Policy, error) {
	p := &Policy{Object: o}
	p.compiled = sync.OnceValues(p.compile)
	return p, o.Get("spec").Decode(&p.Spec)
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

func (p *Policy) compile() (*program, error) {
	if !p.Object.Get("spec").AllKnown() {
		return nil, errors.New("it holds a value that git does not show")
	}
	baseEnv := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	compiler, err := plugincel.NewCompositedCompiler(baseEnv)
	if err != nil {
		return nil, err
	}
	declared := plugincel.OptionalVariableDeclarations{HasParams: p.Spec.ParamKind != nil, HasAuthorizer: true}
	for _, variable := range p.Spec.Variables {
		written := expression{variable.Name, variable.Expression, []*cel.Type{cel.AnyType, cel.DynType}}
		result := compiler.CompileAndStoreVariable(written, declared, environment.StoredExpressions)
		if result.Error != nil {
			return nil, result.Error
		}
	}
	var conditions, validations, messages []plugincel.ExpressionAccessor
	for _, condition := range p.Spec.MatchConditions {
		if asksWhoApplies.MatchString(p.withVariables(condition.Expression)) {
			return nil, errors.New("it depends on who applies the object")
		}
		conditions = append(conditions, expression{text: condition.Expression, returns: []*cel.Type{cel.BoolType}})
	}
	for _, validation := range p.Spec.Validations {
		validations = append(validations, expression{text: validation.Expression, returns: []*cel.Type{cel.BoolType}})
		message := cmp.Or(validation.MessageExpression, `""`)
		messages = append(messages, expression{text: message, returns: []*cel.Type{cel.StringType}})
	}
	compiled := &program{
		conditions:  compiler.CompileCondition(conditions, declared, environment.StoredExpressions),
		validations: compiler.CompileCondition(validations, declared, environment.StoredExpressions),
		messages:    compiler.CompileCondition(messages, declared, environment.StoredExpressions),
	}
	errs := slices.Concat(compiled.conditions.CompilationErrors(), compiled.validations.CompilationErrors())
	return compiled, errors.Join(errs...)
}

// withVariables is an expression followed by those of the variables that it uses.
func (p *Policy) withVariables(text string) string {
	for _, variable := range slices.Backward(p.Spec.Variables) {
		if strings.Contains(text, "variables."+variable.Name) {
			text += "\n" + variable.Expression
		}
	}
	return text
}

// Refusal is a validation that a request fails.
type Refusal struct {
	Expression, Message string
	// Field is the part of the object that the expression reads, as far as its text shows.
	Field object.Node
}

// Judge returns the validations that a request fails. params can be nil.
// An error says what could not be judged, and comes with the refusals that stand all the same.
func (p *Policy) Judge(ctx context.Context, r *Request, params *object.Object) ([]Refusal, error) {
	compiled, err := p.compiled()
	if err != nil {
		return nil, err
	}
	conditions, err := r.evaluate(ctx, compiled.conditions, params, celconfig.RuntimeCELCostBudgetMatchConditions)
	if err != nil {
		return nil, err
	}
	for _, result := range conditions {
		text := p.withVariables(result.ExpressionAccessor.GetExpression())
		if result.EvalResult == types.False || r.readsUnknown(text, params) {
			return nil, nil
		}
		err = cmp.Or(err, result.Error)
	}
	if err != nil {
		return nil, errors.New("a match condition cannot be evaluated")
	}
	results, err := r.evaluate(ctx, compiled.validations, params, celconfig.RuntimeCELCostBudget)
	if err != nil {
		return nil, err
	}
	var refusals []Refusal
	for i, result := range results {
		validation := p.Spec.Validations[i]
		text := p.withVariables(validation.Expression)
		switch {
		case result.EvalResult == types.True:
		case asksWhoApplies.MatchString(text) || r.readsUnknown(text, params):
			err = errors.New("a validation depends on what git does not show")
		case result.Error != nil && !lacksWrittenField(result.Error):
			err = errors.New("a validation cannot be evaluated, or costs too much")
		case result.Error == nil || p.Spec.FailurePolicy == nil || *p.Spec.FailurePolicy == admissionv1.Fail:
			computed := r.message(ctx, compiled.messages, params, i)
			message := cmp.Or(computed, validation.Message, "failed expression: "+validation.Expression)
			refusals = append(refusals, Refusal{
				Expression: validation.Expression,
				Message:    strings.Join(strings.Fields(message), " "),
				Field:      r.fieldRead(text),
			})
		}
	}
	return refusals, err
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
