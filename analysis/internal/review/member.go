package review

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// identify gives a problem its cluster, its severity and its name across reviews.
func identify(rule *rules.Rule, problem model.Problem, pass *rules.Pass) model.Found {
	found := model.Found{Problem: problem, Rule: rule.ID, YieldsTo: rule.YieldsTo}
	found.Severity = cmp.Or(problem.Severity, rule.Severity)
	if problem.At.Object != nil {
		found.Cluster = problem.At.Object.Cluster
	}
	for _, side := range []model.Revision{pass.Head, pass.Base} {
		if found.Cluster == "" && side.Unit(problem.At.Unit) != nil {
			found.Cluster = side.Unit(problem.At.Unit).Cluster
		}
	}
	found.Identify()
	return found
}

// subtract drops each problem that base had too, at least as gravely.
func subtract(head, base []model.Found) []model.Found {
	old := map[string][]model.Found{}
	for _, found := range base {
		old[found.AnyPosition()] = append(old[found.AnyPosition()], found)
	}
	for _, same := range []func(a, b model.Found) bool{
		func(a, b model.Found) bool { return a.Message == b.Message && a.Member == b.Member },
		func(a, b model.Found) bool { return a.Message == b.Message },
		func(a, b model.Found) bool { return a.Member == b.Member },
		func(_, _ model.Found) bool { return true },
	} {
		head = slices.DeleteFunc(head, func(found model.Found) bool {
			key := found.AnyPosition()
			i := slices.IndexFunc(old[key], func(was model.Found) bool { return same(was, found) && was.Severity.Rank() >= found.Severity.Rank() })
			if i >= 0 {
				old[key] = slices.Delete(old[key], i, i+1)
			}
			return i >= 0
		})
	}
	return head
}
