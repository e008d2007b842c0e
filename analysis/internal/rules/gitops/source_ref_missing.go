package gitops

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "source-ref-missing",
	Severity: model.Warning,
	Summary:  "A GitRepository for this repository names no `ref`, and `master` is not the branch in use.",
	Why: "With no `ref`, Flux follows `master`, whatever the repository's default branch is. " +
		"Where there is no such branch, nothing from the source is applied. Where there is, merges never arrive.",
	Remedy: "Name the branch in `spec.ref.branch`.",
	Example: `
-- clusters/prod/shop.yaml --
+apiVersion: source.toolkit.fluxcd.io/v1
+kind: GitRepository
+metadata: {name: apps, namespace: flux-system}
+spec: {interval: 1m, url: "https://git.example.com/acme/gitops.git"}
+---
+apiVersion: kustomize.toolkit.fluxcd.io/v1
+kind: Kustomization
+metadata: {name: shop, namespace: flux-system}
+spec: {interval: 10m, path: ./shop, prune: true, sourceRef: {kind: GitRepository, name: apps}}
-- shop/namespace.yaml --
 apiVersion: v1
 kind: Namespace
 metadata: {name: shop}
`,
	Fixes:    true,
	YieldsTo: []string{"render-failed", "not-checked"},
	Check:    checkSourceRefs,
})

func checkSourceRefs(pass *rules.Pass) {
	for o := range pass.Changed("GitRepository") {
		implied := o.Group == flux.SourceGroup && flux.NamesNoRevision(o)
		if !implied || !pass.IsSelf(o.Get("spec", "url").Str()) || !pass.IsAside(flux.ImpliedBranch) {
			continue
		}
		branch := model.Field(o.Get("spec", "ref", "branch"))
		problem, outcome := model.Problem{At: branch}, "which this clone does not have"
		if target := pass.TargetBranch; target != "" {
			outcome = "and never sees what is merged into `" + target + "`"
			problem.Fixes = model.FixBy("Follow `"+target+"`", model.Edit{Op: model.Set, At: branch, Value: target})
		}
		problem.Message = fmt.Sprintf("%s names no `ref`, so Flux follows the branch `%s`, %s.",
			o.Title(), flux.ImpliedBranch, outcome)
		pass.Report(problem)
	}
}
