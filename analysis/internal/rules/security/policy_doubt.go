package security

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/engines"
)

// addedKeys lists the labels and annotations that appliers and controllers put on objects.
var addedKeys = []string{
	"toolkit.fluxcd.io/name", "argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance",
	"meta.helm.sh/release-name", "app.kubernetes.io/managed-by", "pod-template-hash", "controller-revision-hash",
	"job-name", "statefulset.kubernetes.io/pod-name",
}

// doubt says what could mend an object before a policy sees it, as a sentence. It is "" if git shows nothing.
func (r *policyRunner) doubt(library *policyLibrary, p *admission.Policy, s submission) string {
	if engines.Of(p).OnFiles {
		return ""
	}
	request := r.placed(s)
	requests := []*admission.Request{request}
	if s.pods {
		requests = append(requests, r.placed(submission{s.before, s.after, false}))
	}
	for _, engine := range engines.InCluster {
		for _, one := range requests {
			if mutator := engine.Mutator(library, one); mutator != nil {
				return mutator.Title() + " can alter it first, and may mend that."
			}
		}
	}
	if request.Object.Kind == "Pod" && p.Mentions("limits", "requests") {
		inNamespace := func(o *object.Object) bool { return o.Namespace == s.after.Namespace }
		if slices.ContainsFunc(library.List("", "LimitRange"), inNamespace) {
			return "A LimitRange of the namespace can fill in resources first, and may mend that."
		}
	}
	for _, key := range addedKeys {
		if p.Mentions(key) && !strings.Contains(string(request.Object.JSON), key) {
			return "The policy reads `" + key + "`, which a controller may add first."
		}
	}
	return ""
}
