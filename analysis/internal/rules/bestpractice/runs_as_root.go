package bestpractice

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "runs-as-root",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A container may run as root.",
	Why:      "A process that breaks out of its container is then root on the node.",
	Remedy:   "Set `runAsNonRoot: true`, or a `runAsUser` other than 0.",
	Example:  bareDeployment,
	Check: eachContainer(func(container object.Node, report reportFunc) {
		setting := func(name string) object.Node {
			if own := container.Get("securityContext", name); own.Exists() {
				return own
			}
			return container.Object.PodTemplate().Get("spec", "securityContext", name)
		}
		if user := setting("runAsUser"); user.Scalar() == "0" {
			report(user, "runs as root")
		} else if !user.Exists() && !setting("runAsNonRoot").Bool() {
			report(container.Get("securityContext", "runAsNonRoot"), "runs as root if its image says so")
		}
	}),
})
