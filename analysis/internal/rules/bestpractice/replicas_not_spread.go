package bestpractice

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "replicas-not-spread",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A workload has several replicas and nothing that keeps them apart.",
	Why:      "They can all land on one node, and go down with it.",
	Remedy:   "Add `topologySpreadConstraints` or a `podAntiAffinity`.",
	Example: `
-- shop/deployment.yaml --
+apiVersion: apps/v1
+kind: Deployment
+metadata: {name: shop}
+spec:
+  replicas: 3
+  selector: {matchLabels: {app: shop}}
+  template:
+    metadata: {labels: {app: shop}}
+    spec:
+      containers:
+        - name: shop
+          image: shop:1.4.0
`,
	Check: func(pass *rules.Pass) {
		for o := range pass.Changed("Deployment", "StatefulSet") {
			replicas, _ := o.Get("spec", "replicas").Int()
			pod := o.PodTemplate().Get("spec")
			spread := len(pod.Get("topologySpreadConstraints").Items()) > 0 ||
				len(pod.Get("affinity", "podAntiAffinity").Map()) > 0
			if replicas > 1 && !spread {
				pass.Report(model.Problem{
					Message: fmt.Sprintf("Nothing keeps the %d replicas of %s `%s` apart, "+
						"so one node can take them all down.", replicas, o.Kind, o.Name),
					At: model.Field(o.Get("spec", "replicas")),
				})
			}
		}
	},
})
