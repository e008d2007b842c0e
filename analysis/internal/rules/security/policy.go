package security

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

var _ = Family.Add(&rules.Rule{
	ID:       "policy",
	Severity: model.Error,
	Summary:  "One of the team's own policies refuses an object, or does not compile.",
	Why: "ValidatingAdmissionPolicies, Kyverno's validation, Gatekeeper's constraints and conftest's Rego run here " +
		"on the changed objects, and on the pods of workloads. A policy that denies gives an error, one that warns " +
		"a warning, and one that audits a note. If a mutating policy could mend the object, it is at most a " +
		"warning.\n\n" +
		"Policies are read from the target branch, so a change cannot loosen the policy that judges it. A new or " +
		"tightened policy is tried on all that is in git. One that needs the cluster, or who applies the object, " +
		"is named as not run.",
	Remedy: "Do what the policy's message asks. To change the policy, merge that first.",
	Example: `-- shop/policy.yaml --
 apiVersion: admissionregistration.k8s.io/v1
 kind: ValidatingAdmissionPolicy
 metadata:
   name: no-tokens
 spec:
   matchConstraints:
     resourceRules:
       - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [serviceaccounts]}
   validations:
     - expression: object.automountServiceAccountToken == false
       message: Service accounts mount no token.
 ---
 apiVersion: admissionregistration.k8s.io/v1
 kind: ValidatingAdmissionPolicyBinding
 metadata:
   name: no-tokens
 spec:
   policyName: no-tokens
   validationActions: [Deny]
-- shop/account.yaml --
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: shop
-automountServiceAccountToken: false
+automountServiceAccountToken: true
`,
	Transition: true,
	Standing:   true,
	Requires:   definitions.Work,
	Check:      checkPolicies,
})

func checkPolicies(pass *rules.Pass) {
	runner, base := newPolicyRunner(pass), readPolicySide(pass, pass.OriginalBase)
	for _, note := range base.notes {
		runner.note(note)
	}
	byCluster := map[string][]submission{}
	for _, change := range pass.Changes {
		if o := change.After; o != nil {
			byCluster[o.Cluster] = append(byCluster[o.Cluster], submissions(change.Before, o)...)
		}
	}
	for _, cluster := range slices.Sorted(maps.Keys(byCluster)) {
		library := base.library(cluster, nil)
		for _, bundle := range library.bundles() {
			if bundle.Stop != nil {
				runner.note(bundle.Name() + " does not render, so any policies in it were not run.")
			}
		}
		for _, p := range library.policies() {
			runner.judgeChanges(library, p, byCluster[cluster])
		}
	}
	// The change's own policies come last, so that they cannot use up the time of those that judge it.
	runner.judgeEditedPolicies(base)
}

// judgeChanges reports what a policy has against the changed objects, and did not have against them at base.
func (r *policyRunner) judgeChanges(library *policyLibrary, p *admission.Policy, changed []submission) {
	// said holds the checks that an object fails, so that its pods are not reported for the same.
	type failure struct {
		object *object.Object
		check  string
	}
	said := map[failure]bool{}
	for _, one := range r.withoutOld(library, p, r.refuse(library, p, changed)) {
		for _, refusal := range one.refusals {
			if !one.pods || !said[failure{one.after, refusal.Check}] {
				said[failure{one.after, refusal.Check}] = !one.pods
				r.report(library, p, one.submission, refusal)
			}
		}
	}
}

// withoutOld leaves out the checks that an object failed at base too, and those that the engine lets through.
func (r *policyRunner) withoutOld(library *policyLibrary, p *admission.Policy, found []refused) []refused {
	var unchanged []submission
	var of []*refused
	for i, one := range found {
		if one.before != nil && (!one.pods || len(submissions(nil, one.before)) > 1) {
			was := submission{after: one.before, pods: one.pods}
			if one.before.ID == one.after.ID {
				was.before = one.before
			}
			unchanged, of = append(unchanged, was), append(of, &found[i])
		}
	}
	for i, old := range r.verdicts(library, p, unchanged) {
		for _, same := range sameFailures {
			of[i].refusals = slices.DeleteFunc(of[i].refusals, func(refusal admission.Refusal) bool {
				at := slices.IndexFunc(old.Refusals, func(was admission.Refusal) bool { return same(was, refusal) })
				if at >= 0 && refusal.ByMessage {
					old.Refusals = slices.Delete(old.Refusals, at, at+1)
				}
				return refusal.Tolerated || (at >= 0 && !refusal.EvenIfOld)
			})
		}
	}
	return found
}

// sameFailures are the ways to pair a refusal with one at base, the surest first. A message can quote a value that
// the change alters without mending it, such as the tag of an image.
var sameFailures = []func(a, b admission.Refusal) bool{
	func(a, b admission.Refusal) bool {
		return a.Check == b.Check && (!a.ByMessage || a.Message == b.Message)
	},
	func(a, b admission.Refusal) bool {
		words, others := strings.Fields(a.Message), strings.Fields(b.Message)
		all := max(len(words), len(others))
		shared := slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(others, word) })
		return a.Check == b.Check && 2*len(shared) > all
	},
}

// consequences has the severity and the verb for each action.
var consequences = map[admission.Action]struct {
	severity model.Severity
	verb     string
}{
	admission.Deny:  {model.Error, "refuse"},
	admission.Warn:  {model.Warning, "warn of"},
	admission.Audit: {model.Note, "log"},
}

func (r *policyRunner) report(library *policyLibrary, p *admission.Policy, s submission, refusal admission.Refusal) {
	consequence, words := consequences[refusal.Action], oneLine(refusal.Message)
	problem := model.Problem{
		Severity: consequence.severity, At: model.Field(s.field(refusal)), Key: p.Name + " " + refusal.Check,
		Message: fmt.Sprintf("%s will %s %s: %s", titleOf(p), consequence.verb, s, words),
	}
	if refusal.ByMessage {
		problem.Key += " " + words
	}
	if doubt := r.doubt(library, p, s); doubt != "" {
		problem.Message = fmt.Sprintf("%s may %s %s: %s. %s",
			titleOf(p), consequence.verb, s, strings.TrimSuffix(words, "."), doubt)
		if problem.Severity == model.Error {
			problem.Severity = model.Warning
		}
	}
	r.pass.Report(problem)
}

// oneLine folds and cuts a policy's own text.
func oneLine(text string) string {
	const most = 600
	if text = strings.Join(strings.Fields(text), " "); len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}
