package validity

import (
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/delivery"
)

var _ = Family.Add(&rules.Rule{
	ID:       "embedded-syntax",
	Severity: model.Error,
	Summary:  "Text inside a field does not parse: a schedule, a template, an alert, or a file in a ConfigMap.",
	Why: "To YAML these are plain strings, so nothing complains before the cluster does. The API server refuses a " +
		"bad schedule. An ExternalSecret with a bad template applies and never writes its Secret. One bad query, " +
		"duration or template costs a PrometheusRule all its rules, and a bad pattern costs a monitor its targets. " +
		"Where the cluster runs VictoriaMetrics, only what that refuses too is reported.\n\n" +
		"A file is read as YAML, JSON, TOML or XML if its name says so, and any other text as the YAML or JSON that " +
		"it was before. It fails when a pod next reads it. That is an error for a YAML file of the repository that " +
		"parsed before, and otherwise a warning. Templates, variables, JSON with comments and JSON lines are taken. " +
		"A shell script in a container's command or a ConfigMap gets a warning if its structure is broken.",
	Remedy: "Correct the text. In a template, reach a key with a hyphen as `{{ index . \"db-password\" }}`.",
	Example: `-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: shop
 data:
-  settings.json: '{"currency": "EUR"}'
+  settings.json: '{"currency": "EUR",}'
`,
	Alone:    true,
	YieldsTo: []string{"render-failed", "schema-invalid"},
	Check:    checkEmbeddedText,
})

func checkEmbeddedText(pass *rules.Pass) {
	files := newFileChecker(pass)
	for _, change := range pass.Changes {
		o := change.After
		switch {
		case o == nil || o.Kind == schema.CRDKind:
			continue
		case o.Is("batch", "CronJob"):
			if fault, found := schema.CheckSchedule(o); found {
				pass.Report(problemOf(pass, candidate{model.Change{After: o}, delivery.Of(pass, o)}, fault))
			}
		case o.Group == "external-secrets.io":
			checkSecretTemplates(pass, o)
		}
		checkRuleObject(pass, o)
		checkFormattedFields(pass, o)
		checkScripts(pass, change)
		files.check(change)
	}
}

// reportText lowers a problem in text that is never applied, or that only a vendor can mend.
func reportText(pass *rules.Pass, o *object.Object, problem model.Problem) {
	switch _, handling := pass.Applier(o); {
	case handling.Ignored != "":
		problem.Severity = model.Note
		problem.Message += " It is never applied, since " + handling.Ignored + "."
	case problem.Severity == "" && delivery.Vendors(o):
		problem.Severity, problem.IfKeyWritten = model.Warning, model.Error
	}
	pass.Report(problem)
}
