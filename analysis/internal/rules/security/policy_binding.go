package security

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

const (
	policyKind  = "ValidatingAdmissionPolicy"
	bindingKind = "ValidatingAdmissionPolicyBinding"
)

type bindingSpec = admissionv1.ValidatingAdmissionPolicyBindingSpec

// boundPolicy is a policy with one of its bindings.
type boundPolicy struct {
	policy  *admission.Policy
	binding bindingSpec
	// configured holds the objects of the configured files, which can be parameters.
	configured []*object.Object
}

func noteUnjudged(pass *rules.Pass, o *object.Object, err error) {
	reason, _, _ := strings.Cut(err.Error(), "\n")
	pass.Note(fmt.Sprintf("`%s` was not applied in full: %s.", o.ID, reason))
}

// configuredPolicies returns the objects in the target branch's files that `policies` names.
func configuredPolicies(pass *rules.Pass) []*object.Object {
	var objects []*object.Object
	files := pass.OriginalBase.Tree()
	for _, glob := range pass.Config.Policies {
		matched := false
		asFolder := strings.TrimSuffix(glob, "/") + "/**/*.{yaml,yml,json}"
		for _, file := range files.Paths() {
			if !doublestar.MatchUnvalidated(glob, file) && !doublestar.MatchUnvalidated(asFolder, file) {
				continue
			}
			matched = true
			content, err := files.ReadFile(file)
			if err == nil {
				var more []*object.Object
				more, err = object.Decode(content, object.Origin{Path: file})
				objects = append(objects, more...)
			}
			if err != nil {
				pass.Note(fmt.Sprintf("The policy file `%s` was not used: %v.", file, err))
			}
		}
		if !matched {
			pass.Note(fmt.Sprintf("`%s` in `policies` matches no file of the target branch.", glob))
		}
	}
	return objects
}

func boundPolicies(pass *rules.Pass, cluster string, configured []*object.Object) []boundPolicy {
	inventory := pass.OriginalBase.Cluster(cluster)
	visible := slices.Concat(configured, inventory.Declared(policyKind))
	if len(visible) == 0 {
		return nil
	}
	visible = append(visible, inventory.Declared(bindingKind)...)
	var bound []boundPolicy
	seen := map[string]bool{}
	for i, o := range visible {
		if o.Kind != policyKind || seen[o.Name] {
			continue
		}
		seen[o.Name] = true
		policy, err := admission.NewPolicy(o)
		if err != nil {
			noteUnjudged(pass, o, err)
			continue
		}
		bindings := bindingsOf(pass, o.Name, visible)
		if len(bindings) == 0 && i < len(configured) {
			// A configured policy with no binding denies.
			bindings = []bindingSpec{{ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}}}
		}
		for _, binding := range bindings {
			bound = append(bound, boundPolicy{policy, binding, configured})
		}
	}
	return bound
}

func bindingsOf(pass *rules.Pass, policyName string, objects []*object.Object) []bindingSpec {
	var bindings []bindingSpec
	for _, o := range objects {
		if o.Kind != bindingKind || o.Get("spec", "policyName").Str() != policyName {
			continue
		}
		var binding bindingSpec
		if err := o.Get("spec").Decode(&binding); err != nil {
			noteUnjudged(pass, o, err)
		} else {
			bindings = append(bindings, binding)
		}
	}
	return bindings
}

// parameters lists the objects with which the policy runs for o. It holds one nil for a policy that takes none.
func (b boundPolicy) parameters(pass *rules.Pass, o *object.Object) []*object.Object {
	kind, wanted := b.policy.Spec.ParamKind, b.binding.ParamRef
	if kind == nil || wanted == nil {
		return []*object.Object{nil}
	}
	candidates := slices.Concat(b.configured, pass.OriginalBase.Cluster(o.Cluster).List(kind.Kind))
	found := slices.DeleteFunc(candidates, func(params *object.Object) bool {
		otherKind := !params.Is(object.GroupOf(kind.APIVersion), kind.Kind)
		otherName := wanted.Name != "" && params.Name != wanted.Name
		otherNamespace := params.Namespace != "" && params.Namespace != cmp.Or(wanted.Namespace, o.Namespace)
		return otherKind || otherName || otherNamespace || !admission.Selects(wanted.Selector, params.Labels())
	})
	if len(found) == 0 {
		noteUnjudged(pass, b.policy.Object, errors.New("its parameters are not in the repository"))
	}
	return found
}
