package gitops

import (
	"bytes"
	"fmt"
	"path"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "chart-version-unchanged",
	Severity: model.Warning,
	Summary:  "A chart in git is edited and keeps its version, so Flux does not deploy the edit.",
	Why: "Flux packages a chart from git once for each version, with its dependencies and `valuesFiles`. " +
		"The report shows what the edit would change, but the cluster keeps the old package " +
		"until something else makes a new one.",
	Remedy: "Raise `version` in `Chart.yaml`. " +
		"To deploy every commit, set `reconcileStrategy: Revision` beside `chart`.",
	Example: `
-- clusters/prod/shop.yaml --
 apiVersion: helm.toolkit.fluxcd.io/v2
 kind: HelmRelease
 metadata: {name: shop, namespace: flux-system}
 spec:
   interval: 10m
   chart:
     spec:
       chart: ./charts/shop
       sourceRef: {kind: GitRepository, name: flux-system}
-- charts/shop/Chart.yaml --
 apiVersion: v2
 name: shop
 version: 1.0.0
-- charts/shop/templates/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: shop}
-data: {mode: safe}
+data: {mode: fast}
`,
	Fixes:      true,
	Transition: true,
	Check: func(pass *rules.Pass) {
		for _, sides := range pass.Units {
			if keepsOldPackage(sides) && packageEdited(pass, sides) {
				pass.Report(notDeployed(pass, sides.After))
			}
		}
	},
})

func keepsOldPackage(sides model.UnitChange) bool {
	before, after := sides.Before, sides.After
	if before == nil || after == nil || after.Stop != nil || !flux.KeepsPackage(before.Spec, after.Spec) {
		return false
	}
	// A chart that did not load at base has no name, and no package.
	return len(before.Releases) > 0 && before.Releases[0].Chart == after.Releases[0].Chart &&
		before.Releases[0].Version == after.Releases[0].Version
}

// packageEdited reports whether the release comes out differently from the old package, with the new values.
func packageEdited(pass *rules.Pass, sides model.UnitChange) bool {
	readsChange := func(read unit.Read) bool {
		return read.Op == unit.ReadFile && read.Source.Local() && slices.Contains(pass.Files, read.Path)
	}
	if !slices.ContainsFunc(sides.After.Reads, readsChange) && !slices.ContainsFunc(sides.Before.Reads, readsChange) {
		return false
	}
	old := pass.Base.Render(sides.After.Cluster, sides.After.Spec)
	if old.Stop != nil {
		return old.Status() == unit.StatusFailed
	}
	return !slices.EqualFunc(old.Objects, sides.After.Objects, func(a, b *object.Object) bool {
		return bytes.Equal(a.JSON, b.JSON)
	})
}

func notDeployed(pass *rules.Pass, u *unit.Rendered) model.Problem {
	release := u.Releases[0]
	version := model.Subject{Unit: u.ID, File: path.Join(release.Dir, "Chart.yaml"), Field: object.Keys("version")}
	problem := model.Problem{
		At: version, Group: release.Dir,
		Message: fmt.Sprintf("The chart `%s` stays at version %s, so %s keeps its old package of it, "+
			"and this edit does not reach %s.", release.Chart, release.Version, u.Applier.Tool, u.Name()),
	}
	if pass.Head.Tree().Content(version.File) == nil {
		// The chart is packaged already.
		problem.At = model.Line(u.ID, release.Dir, 0)
	} else if old, err := semver.StrictNewVersion(release.Version); err == nil && old.Prerelease() == "" {
		next := old.IncPatch().String()
		problem.Fixes = model.FixBy("Raise the version to "+next, model.Edit{Op: model.Set, At: version, Value: next})
	}
	return problem
}
