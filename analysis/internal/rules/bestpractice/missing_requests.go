package bestpractice

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "missing-requests",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A container requests no CPU or no memory.",
	Why:      "The scheduler then packs it onto a full node, and it is among the first to be evicted.",
	Remedy:   "Set `resources.requests` for both.",
	Example:  bareDeployment,
	Check: eachContainer(func(container object.Node, report reportFunc) {
		resources := container.Get("resources")
		for _, name := range []string{"cpu", "memory"} {
			// A limit is also the request, unless one is given.
			request := resources.Get("requests", name)
			if !request.Exists() && !resources.Get("limits", name).Exists() {
				report(request, "requests no "+name+", so it can be scheduled onto a node that has none to spare")
			}
		}
	}),
})
