package gitops

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "helm-repository-type",
	Severity: model.Error,
	Summary:  "A HelmRepository's `type` does not fit its address.",
	Why: "The API server takes the object, but Flux reads an `oci://` address only with `type: oci`, " +
		"and no other address with it. Each release that needs a chart from there stalls.",
	Remedy: "Set `type: oci` for an `oci://` address, and remove it for any other.",
	Example: `
-- clusters/prod/charts.yaml --
 apiVersion: source.toolkit.fluxcd.io/v1
 kind: HelmRepository
 metadata: {name: charts, namespace: flux-system}
 spec:
-  url: https://charts.example.com
+  url: oci://registry.example.com/charts
`,
	Fixes:    true,
	Alone:    true,
	YieldsTo: []string{"schema-invalid"},
	Check:    checkRepositoryTypes,
})

func checkRepositoryTypes(pass *rules.Pass) {
	for o := range pass.Changed("HelmRepository") {
		address, kind := o.Get("spec", "url"), o.Get("spec", "type")
		if o.Group != flux.SourceGroup || o.Origin.Fragment {
			continue
		}
		problem := model.Problem{At: model.Field(address), Also: []model.Subject{model.Field(kind)}}
		switch scheme, _, _ := strings.Cut(address.Str(), "://"); {
		case scheme == "oci" && (kind.Str() == "" || kind.Str() == "default"):
			problem.Message = o.Title() + " has an `oci://` address and lacks `type: oci`"
			problem.Fixes = model.FixBy("Set `type: oci`",
				model.Edit{Op: model.Set, At: model.Field(kind), Value: "oci"})
		case (scheme == "http" || scheme == "https") && kind.Str() == "oci":
			problem.Message = o.Title() + " has `type: oci` and an address that does not start with `oci://`"
			problem.Fixes = model.FixBy("Remove `type`", model.Edit{Op: model.Delete, At: model.Field(kind)})
		default:
			continue
		}
		problem.Message += ", so Flux fetches no chart from it, and its releases stall."
		pass.Report(problem)
	}
}
