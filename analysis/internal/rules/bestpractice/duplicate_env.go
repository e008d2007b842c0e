package bestpractice

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "duplicate-env",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A container sets one environment variable twice.",
	Why: "The later one wins. Turning this rule on sets the severity of that. " +
		"Where the applier refuses the list, `schema-invalid` says so instead.",
	Remedy: "Delete one of them.",
	Example: bareDeployment + `+          env:
+            - {name: MODE, value: safe}
+            - {name: MODE, value: fast}
`,
	YieldsTo: []string{"schema-invalid"},
	Check: eachContainer(func(container object.Node, report reportFunc) {
		seen := map[string]bool{}
		for _, name := range container.Find("env[].name") {
			if seen[name.Str()] {
				report(name, "sets `"+name.Str()+"` twice, and the earlier value is lost")
			}
			seen[name.Str()] = true
		}
	}),
})
