package kyverno

import (
	"context"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

const celGroup = "policies.kyverno.io"

// Validating is the engine of ValidatingPolicies. A policy's parts are its object and its exceptions.
var Validating = &admission.Engine{
	Name:  "ValidatingPolicy",
	Reads: func(o *object.Object) bool { return o.Group == celGroup },
	Find:  findValidating,
	Covers: func(found *admission.Policy, o *object.Object) bool {
		var p validatingPolicy
		_ = found.Parts[0].Get("spec").Decode(&p)
		return admission.NamesKind(p.MatchConstraints, o) || p.generates(o)
	},
	Compile: compileValidating,
	Exempt:  filtered,
	Mutator: func(cluster admission.Cluster, r *admission.Request) *object.Object {
		mutating := cluster.Declared(celGroup, "MutatingPolicy")
		return admission.FirstMatching(append(mutating, cluster.Declared(celGroup, "NamespacedMutatingPolicy")...), r)
	},
}

type validatingPolicy struct {
	admissionv1.ValidatingAdmissionPolicySpec
	Actions []admissionv1.ValidationAction `json:"validationActions"`
	Autogen struct {
		PodControllers struct {
			Controllers []string `json:"controllers"`
		} `json:"podControllers"`
	} `json:"autogen"`
}

func findValidating(cluster admission.Cluster) (found []*admission.Policy) {
	policies := slices.Concat(
		cluster.Declared(celGroup, "ValidatingPolicy"), cluster.Declared(celGroup, "NamespacedValidatingPolicy"),
	)
	if len(policies) == 0 {
		return nil
	}
	exceptions := cluster.Declared(celGroup, "PolicyException")
	for _, o := range policies {
		if mode := o.Get("spec", "evaluation", "mode").Str(); mode != "" && mode != "Kubernetes" {
			continue
		}
		p := &admission.Policy{Name: o.Name, Parts: []*object.Object{o}}
		for _, exception := range exceptions {
			if slices.ContainsFunc(exception.Get("spec", "policyRefs").Items(), func(ref object.Node) bool {
				return ref.Get("name").Str() == o.Name && ref.Get("kind").Str() == o.Kind
			}) {
				p.Parts = append(p.Parts, exception)
			}
		}
		found = append(found, p)
	}
	return found
}

// generates reports whether Kyverno applies the policy to a workload's kind. It does if the policy is for all pods.
func (p *validatingPolicy) generates(o *object.Object) bool {
	match := p.MatchConstraints
	if match == nil || len(match.ResourceRules) != 1 || len(match.ExcludeResourceRules) > 0 ||
		match.NamespaceSelector.Size()+match.ObjectSelector.Size() > 0 {
		return false
	}
	only, listed := match.ResourceRules[0], p.Autogen.PodControllers.Controllers
	return slices.Equal(only.Resources, []string{"pods"}) && len(only.ResourceNames) == 0 &&
		o.Group != "" && isWorkload(o) && slices.Contains(podControllers, o.Kind) &&
		(listed == nil || slices.Contains(listed, strings.ToLower(o.Kind)+"s"))
}

func compileValidating(found *admission.Policy) (admission.Judge, error) {
	source := found.Parts[0]
	var p validatingPolicy
	if err := admission.DecodeKnown(source.Get("spec"), &p); err != nil {
		return nil, err
	}
	action := admission.Gravest(p.Actions)
	if source.Get("spec", "evaluation", "admission", "enabled").Value == false {
		action = admission.Audit
	} else if len(p.Actions) == 0 {
		action = admission.Deny
	}
	var exceptions []*admission.Program
	for _, o := range found.Parts[1:] {
		var spec admissionv1.ValidatingAdmissionPolicySpec
		if err := admission.DecodeKnown(o.Get("spec"), &spec); err != nil {
			return nil, err
		}
		exceptions = append(exceptions, admission.NewProgram(spec))
	}
	program := admission.NewProgram(p.ValidatingAdmissionPolicySpec)
	return func(ctx context.Context, r *admission.Request) admission.Verdict {
		view, match, prefix := r, r.Matches(p.MatchConstraints), object.Path(nil)
		if p.generates(r.Object) {
			operations := p.MatchConstraints.ResourceRules[0].Operations
			view, prefix = onTemplate(r), r.Object.PodTemplate().Path()
			match = admission.If(slices.Contains(operations, admissionv1.OperationType(r.Operation())) ||
				slices.Contains(operations, admissionv1.OperationAll))
		}
		if source.Kind == "NamespacedValidatingPolicy" {
			match = match.And(inNamespaceOf(source, r))
		}
		excepts := func(e *admission.Program) admission.Match { return e.Applies(ctx, r, nil) }
		return match.And(admission.Any(exceptions, excepts).Not()).Then(func() admission.Verdict {
			verdict := program.Judge(ctx, view, nil).With(action)
			for i, refusal := range verdict.Refusals {
				verdict.Refusals[i].Field = prefix.Join(refusal.Field...)
			}
			return verdict
		})
	}, nil
}
