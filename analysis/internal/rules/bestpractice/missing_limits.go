package bestpractice

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "missing-limits",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A container has no memory limit.",
	Why: "A leak then takes memory from everything else on the node. " +
		"A CPU limit is not asked for, since it throttles.",
	Remedy:  "Set `resources.limits.memory`.",
	Example: bareDeployment,
	Check: eachContainer(func(container object.Node, report reportFunc) {
		if limit := container.Get("resources", "limits", "memory"); !limit.Exists() {
			report(limit, "has no memory limit, so a leak starves its neighbours")
		}
	}),
})
