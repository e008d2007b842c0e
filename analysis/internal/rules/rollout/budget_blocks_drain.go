package rollout

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:           "budget-blocks-drain",
	FormerFamily: "best-practice",
	Severity:     model.Warning,
	Summary:      "A disruption budget allows no pod to be evicted.",
	Why: "Every drain of a node that runs one of its pods then hangs, and cluster upgrades with it. That holds for " +
		"`maxUnavailable: 0`, for a `minAvailable` that takes all the replicas or an autoscaler's minimum, and " +
		"for a pod that two budgets select. What a public chart prints on its defaults is a note.",
	Remedy: "Allow one unavailable pod, or add a replica. Give each pod one budget.",
	Example: `
-- shop/budget.yaml --
 apiVersion: policy/v1
 kind: PodDisruptionBudget
 metadata: {name: shop}
 spec:
-  maxUnavailable: 1
+  maxUnavailable: 0
   selector: {matchLabels: {app: shop}}
`,
	Check: checkBudgets,
})

const budgetKind = "PodDisruptionBudget"

func checkBudgets(pass *rules.Pass) {
	s := newSurvey(pass, func(change model.Change) bool {
		if change.Either().Is("policy", budgetKind) {
			return change.Touches(object.Keys("spec"))
		}
		return rescales(change) || relabels(change)
	})
	for _, at := range s.places {
		if len(s.inSight(at, budgetKind)) == 0 {
			continue
		}
		pods := indexPods(s.all(at, workloadKinds...))
		guards := map[*object.Object]*object.Object{}
		for _, o := range s.all(at, budgetKind) {
			b := pods.under(o)
			if problem, blocks := b.problem(); blocks {
				pass.Report(asNoteIfStock(pass, problem, func(twin *object.Object, beside []*object.Object) bool {
					_, blocks := indexPods(beside).under(twin).problem()
					return blocks
				}))
			}
			for _, w := range b.workloads {
				if first := guards[w.Object]; first == nil {
					guards[w.Object] = o
				} else if isDrained(w) {
					reportTwoBudgets(pass, w, first, o)
				}
			}
		}
	}
}

func relabels(change model.Change) bool {
	if change.Before == nil || change.After == nil {
		return false
	}
	was, now := selector.Pods(change.Before), selector.Pods(change.After)
	return len(was) > 0 && len(now) > 0 && !selector.SameLabels(was[0].Labels, now[0].Labels)
}

// isDrained reports whether a drain has to evict a workload's pods. It leaves those of a DaemonSet, and a budget for
// those of a Job is there to make it wait.
func isDrained(w scaling.Workload) bool {
	return w.Most != 0 && !slices.Contains([]string{"DaemonSet", "Job", "CronJob"}, w.Kind)
}

func reportTwoBudgets(pass *rules.Pass, w scaling.Workload, first, second *object.Object) {
	if first.Name > second.Name {
		first, second = second, first
	}
	pass.Report(asNoteIfStock(pass, model.Problem{
		Message: fmt.Sprintf("The budgets `%s` and `%s` both select the pods of %s. The API server evicts no pod "+
			"that has two, so draining its node will hang.", first.Name, second.Name, w.Title()),
		At: model.Field(second.Get("spec", "selector")), Key: first.Name,
		Also: []model.Subject{
			model.Field(first.Get("spec", "selector")), model.Field(w.Template.Get("metadata", "labels")),
		},
	}, func(twin *object.Object, beside []*object.Object) bool {
		pods := indexPods(beside)
		own := pods.under(twin).workloads
		return slices.ContainsFunc(beside, func(other *object.Object) bool {
			return other != twin && slices.ContainsFunc(pods.under(other).workloads, func(w scaling.Workload) bool {
				return slices.ContainsFunc(own, func(same scaling.Workload) bool { return same.Object == w.Object })
			})
		})
	}))
}

// budget is a PodDisruptionBudget with the workloads that it is known to select.
type budget struct {
	*object.Object
	workloads []scaling.Workload
	// open is set when it may select more.
	open bool
}

func (b budget) problem() (model.Problem, bool) {
	spec := b.Get("spec")
	most, least := spec.Get("maxUnavailable"), spec.Get("minAvailable")
	selects := spec.Get("selector").IsMap() && b.Is("policy", budgetKind)
	if !selects || (len(b.workloads) > 0 && !b.open && !slices.ContainsFunc(b.workloads, isDrained)) {
		return model.Problem{}, false
	}
	problem := model.Problem{At: model.Field(least)}
	var why string
	switch {
	case most.Exists() && scaling.Share(most, 1) == 0:
		problem.At = model.Field(most)
	case least.Scalar() == "100%":
	default:
		var count scaling.Count
		for _, w := range b.workloads {
			b.open = b.open || w.Least == scaling.Unknown || !slices.Contains(scaling.Kinds, w.Kind)
			count.Least, count.Most = count.Least+w.Least, count.Most+max(w.Most, w.Least)
			problem.Also = append(problem.Also, countFields(w)...)
		}
		pods := max(count.Least, 1)
		if b.open || count.Most == 0 || scaling.Share(least, pods) < pods {
			return model.Problem{}, false
		}
		why = fmt.Sprintf(": it asks for %s, and %s has %s", least.Scalar(), b.selection(), replicas(pods))
		if slices.ContainsFunc(b.workloads, func(w scaling.Workload) bool { return w.Least != w.Most }) {
			why += " when it is scaled down"
		}
	}
	problem.Message = fmt.Sprintf("%s allows no eviction%s. Draining a node with one of its pods will hang.",
		b.Title(), why)
	return problem, true
}

func (b budget) selection() string {
	if len(b.workloads) == 1 {
		return b.workloads[0].Title()
	}
	return "what it selects"
}

func replicas(count int64) string {
	if count == 1 {
		return "1 replica"
	}
	return fmt.Sprint(count, " replicas")
}
