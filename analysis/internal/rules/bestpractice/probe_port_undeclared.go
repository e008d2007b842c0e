package bestpractice

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "probe-port-undeclared",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A probe uses a port that its container does not declare.",
	Why: "A port name that is not declared can never be probed, " +
		"and a number that is not declared is usually a leftover. Where the configuration names this rule or turns " +
		"it on, it reports the probes that `probe-port-missing` otherwise would.",
	Remedy: "Probe one of the ports under `ports`, or declare this one.",
	Example: bareDeployment + `+          ports: [{name: http, containerPort: 8080}]
+          readinessProbe: {httpGet: {port: web}}
`,
	YieldsTo: []string{"probe-port-missing"},
	Check: eachContainer(func(container object.Node, report reportFunc) {
		declared := append(container.Find("ports[].name"), container.Find("ports[].containerPort")...)
		for _, probe := range []string{"startupProbe", "readinessProbe", "livenessProbe"} {
			for _, port := range container.Find(probe + ".*.port") {
				isPort := func(known object.Node) bool { return known.Scalar() == port.Scalar() }
				if port.Known() && !slices.ContainsFunc(declared, isPort) {
					report(port, "is probed on port `"+port.Scalar()+"`, which it does not declare")
				}
			}
		}
	}),
})
