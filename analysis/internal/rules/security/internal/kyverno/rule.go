package kyverno

import (
	"cmp"
	"context"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

type validation struct {
	check
	Message       string       `json:"message"`
	Action        string       `json:"failureAction"`
	Overrides     []override   `json:"failureActionOverrides"`
	AllowExisting *bool        `json:"allowExistingViolations"`
	PodSecurity   *podSecurity `json:"podSecurity"`
	CEL           *struct {
		Expressions []admissionv1.Validation `json:"expressions"`
		Variables   []admissionv1.Variable   `json:"variables"`
		ParamKind   *admissionv1.ParamKind   `json:"paramKind"`
		ParamRef    *admissionv1.ParamRef    `json:"paramRef"`
	} `json:"cel"`

	// unusable says why the rule cannot run.
	unusable error
}

type override struct {
	Action            string                `json:"action"`
	Namespaces        []string              `json:"namespaces"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
}

// exception is the spec of a PolicyException.
type exception struct {
	Match      selection  `json:"match"`
	Conditions conditions `json:"conditions"`
	Exceptions []struct {
		PolicyName string   `json:"policyName"`
		RuleNames  []string `json:"ruleNames"`
	} `json:"exceptions"`
	PodSecurity []exemption `json:"podSecurity"`
}

// apply runs a rule, if open holds. It also reports whether the rule passed or failed, and so was not skipped.
func (p *policy) apply(
	ctx context.Context, r *rule, request *admission.Request, open admission.Match,
) (admission.Verdict, admission.Match) {
	match := open.And(p.selects(r, request))
	if match == admission.No {
		return admission.Verdict{}, admission.No
	}
	excepted, exemptions := p.excepts(r, request)
	match = match.And(excepted.Not())
	applied := match
	return match.Then(func() admission.Verdict {
		result := p.run(ctx, r, request, exemptions)
		applied = applied.And(result.applied())
		if result.status != failed {
			return result.verdict()
		}
		action, known := p.action(r, request)
		verdict := result.verdict().With(action)
		if action == admission.Deny && request.Old != nil && r.Validate.CEL == nil {
			old := p.oldFails(ctx, r, request, exemptions)
			for i := range verdict.Refusals {
				verdict.Refusals[i].Tolerated, verdict.Refusals[i].EvenIfOld = old == admission.Yes, old == admission.No
			}
		}
		return known.Then(func() admission.Verdict { return verdict })
	}), applied
}

// oldFails reports whether the rule allows an update because it would refuse to create the old object too.
func (p *policy) oldFails(
	ctx context.Context, r *rule, update *admission.Request, exemptions []exemption,
) admission.Match {
	if allowed := r.Validate.AllowExisting; allowed != nil && !*allowed {
		return admission.No
	}
	creation := &admission.Request{Object: update.Old, Namespace: update.Namespace}
	result := p.run(ctx, r, creation, exemptions)
	if result.status == unknown {
		return admission.Unknown(result.reason)
	}
	return p.selects(r, creation).And(admission.If(result.status == failed))
}

// run evaluates a rule on a request that it selects.
func (p *policy) run(ctx context.Context, r *rule, request *admission.Request, exemptions []exemption) outcome {
	if r.Validate == nil {
		return notRun("it verifies images, which needs their registry")
	}
	if err := r.Validate.unusable; err != nil {
		return notRun(err.Error())
	}
	view, generated := request, p.generates(r, request.Object)
	if generated {
		view = onTemplate(request)
	}
	s := newScope(view, p.supplied)
	s.whole = request.Object
	s = s.with(r.Context)
	result := when(r.Preconditions.hold(s), func() outcome {
		switch v := r.Validate; {
		case v.CEL != nil:
			return outcomeOf(r.program.JudgeWith(ctx, view, v.CEL.ParamRef, p.supplied))
		case v.PodSecurity != nil:
			return v.PodSecurity.check(request.Object, exemptions)
		}
		return r.Validate.run(s, view.Object.Root())
	})
	for i, refusal := range result.refusals {
		refusal.Check = strings.TrimSpace(r.Name + " " + refusal.Check)
		if r.Validate.CEL == nil {
			written := cmp.Or(result.scope, s).message(r.Validate.Message)
			refusal.Message = cmp.Or(strings.TrimSpace(written+" "+refusal.Message), "the rule `"+r.Name+"` fails.")
		}
		if generated {
			refusal.Field = request.Object.PodTemplate().Path().Join(refusal.Field...)
		}
		result.refusals[i] = refusal
	}
	return result
}

// excepts reports whether a PolicyException frees a request from a rule, and lists those that free it from a part.
func (p *policy) excepts(r *rule, request *admission.Request) (admission.Match, []exemption) {
	name := r.Name
	if p.generates(r, request.Object) {
		name = generatedName(name, request.Object)
	}
	excepted := admission.No
	var exemptions []exemption
	for _, e := range p.exceptions {
		names := false
		for _, listed := range e.Exceptions {
			names = names || (isCalled(p.source, listed.PolicyName) && anyWildcard(listed.RuleNames, name))
		}
		if !names {
			continue
		}
		match := e.Match.takes(request, false).And(e.Conditions.hold(newScope(request, nil)))
		if match == admission.Yes && len(e.PodSecurity) > 0 && r.Validate != nil && r.Validate.PodSecurity != nil {
			exemptions = append(exemptions, e.PodSecurity...)
		} else {
			excepted = excepted.Or(match)
		}
	}
	return excepted, exemptions
}

// action is what a failure of the rule leads to in the request's namespace. The match is unknown if that is.
func (p *policy) action(r *rule, request *admission.Request) (admission.Action, admission.Match) {
	written, overrides, known := cmp.Or(r.Validate.Action, p.Action), r.Validate.Overrides, admission.Yes
	if len(overrides) == 0 {
		overrides = p.Overrides
	}
	if at := slices.IndexFunc(overrides, func(o override) bool { return o.takes(request) != admission.No }); at >= 0 {
		written, known = overrides[at].Action, overrides[at].takes(request)
	}
	switch {
	case p.Admission != nil && !*p.Admission:
		return admission.Audit, admission.Yes
	case strings.EqualFold(written, "Enforce"):
		return admission.Deny, known
	case p.EmitWarning:
		return admission.Warn, known
	}
	return admission.Audit, known
}

func (o override) takes(request *admission.Request) admission.Match {
	match := admission.If(request.Namespaced() && (len(o.Namespaces) > 0 || o.NamespaceSelector != nil))
	if len(o.Namespaces) > 0 {
		match = match.And(request.InNamespace(func(name string) bool { return anyWildcard(o.Namespaces, name) }))
	}
	return match.And(request.NamespaceMeets(o.NamespaceSelector))
}
