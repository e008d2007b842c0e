package admission

import (
	"cmp"
	"context"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const (
	policyKind  = "ValidatingAdmissionPolicy"
	bindingKind = "ValidatingAdmissionPolicyBinding"
)

// Validating is the engine of ValidatingAdmissionPolicies. A policy's parts are its object and its bindings.
var Validating = &Engine{
	Name:  policyKind,
	Reads: isPolicyOrBinding,
	Find:  findBound,
	Covers: func(p *Policy, o *object.Object) bool {
		// The API server exempts policies and bindings from policies.
		return !isPolicyOrBinding(o) && NamesKind(Constraints(p.Parts[0]), o)
	},
	Compile: compileBound,
	Mutator: func(cluster Cluster, r *Request) *object.Object {
		return FirstMatching(cluster.Declared(admissionv1.GroupName, "MutatingAdmissionPolicy"), r)
	},
}

func isPolicyOrBinding(o *object.Object) bool {
	return o.Is(admissionv1.GroupName, policyKind) || o.Is(admissionv1.GroupName, bindingKind)
}

func findBound(cluster Cluster) (policies []*Policy) {
	declared := cluster.Declared(admissionv1.GroupName, policyKind)
	if len(declared) == 0 {
		return nil
	}
	bindings := cluster.Declared(admissionv1.GroupName, bindingKind)
	for _, o := range declared {
		p := &Policy{Name: o.Name, Parts: []*object.Object{o}}
		for _, binding := range bindings {
			if binding.Get("spec", "policyName").Str() == o.Name {
				p.Parts = append(p.Parts, binding)
				p.Wants = append(p.Wants, Parameters(o.Get("spec", "paramKind"), binding.Get("spec", "paramRef"))...)
			}
		}
		if len(p.Parts) > 1 || cluster.Configured(o) {
			policies = append(policies, p)
		}
	}
	return policies
}

// Parameters is what a paramKind and a paramRef ask for, if they are there.
func Parameters(kind, ref object.Node) []Want {
	if !kind.Exists() || !ref.Exists() {
		return nil
	}
	return []Want{{object.GroupOf(kind.Get("apiVersion").Str()), kind.Get("kind").Str(), ref.Get("name").Str()}}
}

func compileBound(p *Policy) (Judge, error) {
	var spec admissionv1.ValidatingAdmissionPolicySpec
	if err := DecodeKnown(p.Parts[0].Get("spec"), &spec); err != nil {
		return nil, err
	}
	bindings := make([]admissionv1.ValidatingAdmissionPolicyBindingSpec, max(1, len(p.Parts)-1))
	if len(p.Parts) == 1 {
		// A configured policy with no binding denies.
		bindings[0].ValidationActions = []admissionv1.ValidationAction{admissionv1.Deny}
	}
	for i, binding := range p.Parts[1:] {
		if err := DecodeKnown(binding.Get("spec"), &bindings[i]); err != nil {
			return nil, err
		}
	}
	program := NewProgram(spec)
	return func(ctx context.Context, r *Request) (verdict Verdict) {
		for _, binding := range bindings {
			match := r.Matches(spec.MatchConstraints).And(r.Matches(binding.MatchResources))
			verdict.Add(match.Then(func() Verdict {
				return program.JudgeWith(ctx, r, binding.ParamRef, p.Supplied).With(Gravest(binding.ValidationActions))
			}))
		}
		return verdict
	}, nil
}

// Gravest returns the gravest of the actions.
func Gravest(actions []admissionv1.ValidationAction) Action {
	switch {
	case slices.Contains(actions, admissionv1.Deny):
		return Deny
	case slices.Contains(actions, admissionv1.Warn):
		return Warn
	}
	return Audit
}

// JudgeWith judges a request once for each of the candidates that ref picks as parameters. ref can be nil.
func (p *Program) JudgeWith(
	ctx context.Context, r *Request, ref *admissionv1.ParamRef, candidates []*object.Object,
) Verdict {
	kind := p.spec.ParamKind
	if kind == nil || ref == nil {
		return p.Judge(ctx, r, nil)
	}
	var verdict Verdict
	found := false
	for _, params := range candidates {
		wanted := Want{object.GroupOf(kind.APIVersion), kind.Kind, ref.Name}.Takes(params)
		inReach := params.Namespace == "" || params.Namespace == cmp.Or(ref.Namespace, r.Object.Namespace)
		if wanted && inReach && Selects(ref.Selector, params.Labels()) == Yes {
			found = true
			verdict.Add(p.Judge(ctx, r, params))
		}
	}
	if !found {
		return NotRun("its parameters are not in the repository")
	}
	return verdict
}
