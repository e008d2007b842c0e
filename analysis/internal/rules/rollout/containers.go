package rollout

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// containerCheck finds the problems of one container, from its own object alone.
type containerCheck func(container object.Node) []model.Problem

func (check containerCheck) of(o *object.Object) (problems []model.Problem) {
	for _, container := range o.Containers() {
		if scaling.Whole(container) {
			problems = append(problems, check(container)...)
		}
	}
	return problems
}

// run checks the changed workloads. An error stays one whoever wrote it, since the pod will not work.
func (check containerCheck) run(pass *rules.Pass) {
	for o := range pass.Changed(scaling.WorkloadKinds...) {
		for _, problem := range check.of(o) {
			if !pass.Runs(o) {
				break
			}
			if problem.Severity == model.Warning {
				isSame := func(other model.Problem) bool { return other.Key == problem.Key }
				problem = asNoteIfStock(pass, problem, func(twin *object.Object, _ []*object.Object) bool {
					return slices.ContainsFunc(check.of(twin), isSame)
				})
			}
			pass.Report(problem)
		}
	}
}

// titleOf is what a message calls a container, in the middle of a sentence.
func titleOf(container object.Node) string {
	return "container `" + container.Get("name").Str() + "` of " + container.Object.Title()
}
