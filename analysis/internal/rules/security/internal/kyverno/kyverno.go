// Package kyverno judges requests as Kyverno's validation does.
package kyverno

import (
	"cmp"
	"context"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

const group = "kyverno.io"

// Rules is the engine of ClusterPolicies and Policies. A policy's parts are its object and its exceptions.
var Rules = &admission.Engine{
	Name:    "Kyverno",
	Reads:   func(o *object.Object) bool { return o.Group == group },
	Find:    findPolicies,
	Covers:  covers,
	Compile: compile,
	Exempt:  filtered,
	Mutator: mutator,
}

// policy is the spec of a ClusterPolicy or a Policy.
type policy struct {
	Rules                []rule     `json:"rules"`
	ApplyRules           string     `json:"applyRules"`
	Action               string     `json:"validationFailureAction"`
	Overrides            []override `json:"validationFailureActionOverrides"`
	Admission            *bool      `json:"admission"`
	EmitWarning          bool       `json:"emitWarning"`
	WebhookConfiguration struct {
		MatchConditions []admissionv1.MatchCondition `json:"matchConditions"`
	} `json:"webhookConfiguration"`

	source *object.Object
	// controllers lists the kinds of workload to which the rules for pods also apply.
	controllers []string
	exceptions  []exception
	supplied    []*object.Object
	conditions  *admission.Program
}

type rule struct {
	Name             string                       `json:"name"`
	Match            selection                    `json:"match"`
	Exclude          selection                    `json:"exclude"`
	Context          []contextEntry               `json:"context"`
	Preconditions    conditions                   `json:"preconditions"`
	CELPreconditions []admissionv1.MatchCondition `json:"celPreconditions"`
	Validate         *validation                  `json:"validate"`
	Mutate           *mutation                    `json:"mutate"`
	Generate         *struct{}                    `json:"generate"`
	VerifyImages     []struct{}                   `json:"verifyImages"`

	program *admission.Program
}

type mutation struct {
	Targets   []struct{} `json:"targets"`
	JSONPatch string     `json:"patchesJson6902"`
	ForEach   []mutation `json:"foreach"`
}

func (r *rule) judges() bool { return r.Validate != nil || len(r.VerifyImages) > 0 }

func declared(cluster admission.Cluster) []*object.Object {
	return slices.Concat(cluster.Declared(group, "ClusterPolicy"), cluster.Declared(group, "Policy"))
}

// read takes what it can of a policy. That is enough to match, and compile says what is wrong with the rest.
func read(o *object.Object) *policy {
	p := &policy{source: o}
	_ = o.Get("spec").Decode(p)
	p.controllers = p.autogenKinds()
	return p
}

func findPolicies(cluster admission.Cluster) (found []*admission.Policy) {
	policies := declared(cluster)
	if len(policies) == 0 {
		return nil
	}
	exceptions := cluster.Declared(group, "PolicyException")
	for _, o := range policies {
		if spec := o.Get("spec"); len(spec.Find("rules[].validate"))+len(spec.Find("rules[].verifyImages")) == 0 {
			continue
		}
		p := &admission.Policy{Name: o.Name, Parts: []*object.Object{o}, Wants: wants(o)}
		for _, exception := range exceptions {
			names := func(n object.Node) bool { return isCalled(o, n.Str()) }
			if slices.ContainsFunc(exception.Get("spec").Find("exceptions[].policyName"), names) {
				p.Parts = append(p.Parts, exception)
			}
		}
		found = append(found, p)
	}
	return found
}

// isCalled reports whether an exception's name for a policy means this one.
func isCalled(policy *object.Object, name string) bool {
	if policy.Kind == "Policy" {
		return name == policy.Namespace+"/"+policy.Name
	}
	return name == policy.Name
}

// wants lists the ConfigMaps and the parameters that a policy's validations read.
func wants(policy *object.Object) (wanted []admission.Want) {
	for _, rule := range policy.Get("spec", "rules").Items() {
		if !rule.Get("validate").Exists() {
			continue
		}
		cel := rule.Get("validate", "cel")
		wanted = append(wanted, admission.Parameters(cel.Get("paramKind"), cel.Get("paramRef"))...)
		for _, name := range slices.Concat(
			rule.Find("context[].configMap.name"), rule.Find("validate.foreach[].context[].configMap.name"),
		) {
			if !strings.Contains(name.Str(), "{{") {
				wanted = append(wanted, admission.Want{Kind: "ConfigMap", Name: name.Str()})
			}
		}
	}
	return wanted
}

func covers(found *admission.Policy, o *object.Object) bool {
	p := read(found.Parts[0])
	return slices.ContainsFunc(p.Rules, func(r rule) bool {
		kinds := r.Match.kinds()
		return r.judges() && (len(kinds) == 0 || namesKind(kinds, o) || p.generates(&r, o))
	})
}

func compile(found *admission.Policy) (admission.Judge, error) {
	p := &policy{source: found.Parts[0], supplied: found.Supplied}
	if err := p.source.Get("spec").Decode(p); err != nil {
		return nil, admission.DecodeKnown(p.source.Get("spec"), p)
	}
	p.controllers = p.autogenKinds()
	p.conditions = admission.NewProgram(admissionv1.ValidatingAdmissionPolicySpec{
		MatchConditions: p.WebhookConfiguration.MatchConditions,
	})
	p.exceptions = make([]exception, len(found.Parts)-1)
	for i, o := range found.Parts[1:] {
		if err := admission.DecodeKnown(o.Get("spec"), &p.exceptions[i]); err != nil {
			return nil, err
		}
	}
	for i, written := range p.source.Get("spec", "rules").Items() {
		r := &p.Rules[i]
		if r.Validate == nil {
			continue
		}
		r.Validate.unusable = admission.DecodeKnown(written, new(rule))
		if cel := r.Validate.CEL; cel != nil {
			for j, expression := range cel.Expressions {
				cel.Expressions[j].Message = cmp.Or(expression.Message, r.Validate.Message)
			}
			r.program = admission.NewProgram(admissionv1.ValidatingAdmissionPolicySpec{
				MatchConditions: r.CELPreconditions,
				Variables:       cel.Variables, Validations: cel.Expressions, ParamKind: cel.ParamKind,
			})
		}
	}
	return p.judge, nil
}

func (p *policy) judge(ctx context.Context, request *admission.Request) admission.Verdict {
	var verdict admission.Verdict
	// With applyRules set to One, a rule runs only if none before it has applied.
	open := p.conditions.Applies(ctx, request, nil)
	for i := range p.Rules {
		r := &p.Rules[i]
		if !r.judges() {
			continue
		}
		one, applied := p.apply(ctx, r, request, open)
		verdict.Add(one)
		if p.ApplyRules == "One" {
			open = open.And(applied.Not())
		}
	}
	return verdict
}

// mutator looks for a rule that alters the object of a request. One that verifies an image adds its digest.
func mutator(cluster admission.Cluster, request *admission.Request) *object.Object {
	for _, o := range declared(cluster) {
		p := read(o)
		if slices.ContainsFunc(p.Rules, func(r rule) bool {
			alters := (r.Mutate != nil && len(r.Mutate.Targets) == 0) || len(r.VerifyImages) > 0
			return alters && p.selects(&r, request) != admission.No
		}) {
			return o
		}
	}
	return nil
}
