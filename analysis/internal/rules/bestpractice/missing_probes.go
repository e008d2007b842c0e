package bestpractice

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "missing-probes",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A container that keeps running has no readiness probe, or none for liveness.",
	Why:      "Without one, traffic reaches a pod before it can answer, and a hung process is never restarted.",
	Remedy:   "Add `readinessProbe` and `livenessProbe`.",
	Example:  bareDeployment,
	Check: eachContainer(func(container object.Node, report reportFunc) {
		path, kind := container.Path(), container.Object.Kind
		if kind == "Job" || kind == "CronJob" || path[len(path)-2].Key == "initContainers" {
			return
		}
		if probe := container.Get("readinessProbe"); !probe.Exists() {
			report(probe, "has no readiness probe, so it gets traffic before it can answer")
		}
		if probe := container.Get("livenessProbe"); !probe.Exists() {
			report(probe, "has no liveness probe, so it is not restarted when it hangs")
		}
	}),
})
