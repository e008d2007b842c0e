package bestpractice

import (
	"bytes"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "probes-identical",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A container's liveness probe is the same as its readiness probe.",
	Why: "A pod that is only busy, or waits for a dependency, " +
		"is restarted at the moment it should merely get no traffic.",
	Remedy: "Give the liveness probe a check of its own, or a higher `failureThreshold`.",
	Example: `
-- shop/pod.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: shop}
 spec:
   containers:
     - name: shop
       image: shop:1.4.0
       readinessProbe: {httpGet: {path: /ready, port: 8080}}
+      livenessProbe: {httpGet: {path: /ready, port: 8080}}
`,
	Check: eachContainer(func(container object.Node, report reportFunc) {
		live := container.Get("livenessProbe")
		if live.IsMap() && bytes.Equal(live.JSON(), container.Get("readinessProbe").JSON()) {
			report(live, "is restarted as soon as it is not ready, since both probes are the same")
		}
	}),
})
