package security

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/engines"
)

// policyHarm is what one edited policy has against the objects in git, in all clusters.
type policyHarm struct {
	policy  *admission.Policy
	at      model.Subject
	also    []model.Subject
	gravest admission.Refusal
	names   []string
	// doubt is kept only while it holds for every object.
	doubt string
	// stopsWork is set once an update or a pod is refused, and not only a creation.
	stopsWork bool
}

func (h *policyHarm) add(one refused, doubt string) {
	refusal := slices.MaxFunc(one.refusals, func(a, b admission.Refusal) int { return cmp.Compare(a.Action, b.Action) })
	if refusal.Action < h.gravest.Action {
		return
	}
	if refusal.Action > h.gravest.Action {
		h.gravest, h.names, h.doubt, h.stopsWork = refusal, nil, doubt, false
	}
	if doubt == "" {
		h.doubt = ""
	}
	h.names, h.stopsWork = append(h.names, "`"+one.after.String()+"`"), h.stopsWork || !refusal.Tolerated
}

func (h *policyHarm) problem() model.Problem {
	const mostNames = 5
	names := slices.Compact(slices.Sorted(slices.Values(h.names)))
	listed := strings.Join(names[:min(len(names), mostNames)], ", ")
	if len(names) > mostNames {
		listed += fmt.Sprintf(" and %d more", len(names)-mostNames)
	}
	problem := model.Problem{Severity: model.Note, At: h.at, Also: h.also, Key: h.policy.Name + " standing"}
	outcome := ""
	if h.gravest.Action == admission.Deny {
		problem.Severity = model.Warning
		switch {
		case engines.Of(h.policy).OnFiles:
		case h.stopsWork:
			outcome = "What runs is not stopped, but its next update or new pod is refused."
		default:
			outcome = "What exists can be updated, but not created again."
		}
	}
	problem.Message = fmt.Sprintf("%s will now %s %s: %s.", titleOf(h.policy),
		consequences[h.gravest.Action].verb, listed, strings.TrimSuffix(oneLine(h.gravest.Message), "."))
	problem.Message = strings.TrimSpace(problem.Message + " " + cmp.Or(h.doubt, outcome))
	return problem
}
