package gitops

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

var _ = Family.Add(&rules.Rule{
	ID:       "never-updated",
	Severity: model.Note,
	Summary:  "An object changes in git, and its applier only ever creates it.",
	Why: "A HelmRelease installs what its chart has in `crds/`, and by default leaves it alone at an upgrade. " +
		"A Flux Kustomization does the same with an object marked `ssa: IfNotPresent`. " +
		"The cluster keeps the old object, and custom resources are judged by that one.\n\n" +
		"It is a warning when the upgrade leaves out a new definition that an object of the cluster needs.",
	Remedy: "Set `upgrade.crds: CreateReplace` on the HelmRelease, or update the object another way.",
	Example: `
-- clusters/prod/sync.yaml --
 apiVersion: kustomize.toolkit.fluxcd.io/v1
 kind: Kustomization
 metadata: {name: shop, namespace: flux-system}
 spec:
   interval: 10m
   path: ./shop
   prune: true
   sourceRef: {kind: GitRepository, name: flux-system}
-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: shop
   namespace: shop
   annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}
 data:
-  mode: safe
+  mode: fast
`,
	Fixes:      true,
	Transition: true,
	Requires:   definitions.Work,
	Check:      checkUpdates,
})

func checkUpdates(pass *rules.Pass) {
	finder := definitions.NewFinder(pass)
	for _, change := range definitions.Skipped(pass) {
		crd, holder := change.After, pass.Head.Unit(change.After.Unit)
		if change.Before != nil {
			reportKept(pass, crd)
			continue
		}
		notCreated := fmt.Sprintf("%s does not create the new %s at an upgrade", holder.Name(), crd.Title())
		users := usersOf(pass, crd)
		if len(users) == 0 || definedElsewhere(pass, finder, crd) {
			pass.Report(model.Problem{Message: notCreated + ".", At: model.Object(crd), Group: crd.Unit})
			continue
		}
		for _, o := range users {
			pass.Report(model.Problem{
				Severity: model.Warning,
				Message:  fmt.Sprintf("%s, so the API server will refuse `%s` until something else does.", notCreated, o.ID),
				At:       model.Object(o), Also: []model.Subject{model.Object(crd)},
				Group: "needs " + crd.Unit, Fixes: definitions.UpgradeFix(holder),
			})
		}
	}
	for _, change := range pass.Changes {
		if change.Before == nil || change.After == nil {
			continue
		}
		_, handling := pass.Applier(change.After)
		if handling.CreateOnly && handling.Ignored == "" && !definitions.OnlyMetadataChanged(change) {
			reportKept(pass, change.After)
		}
	}
}

func reportKept(pass *rules.Pass, o *object.Object) {
	holder := pass.Head.Unit(o.Unit)
	message := fmt.Sprintf("%s changes in the render, and %s never updates it, so it stays as it was.",
		o.Title(), holder.Name())
	if holder.Applier.Release {
		message += " `upgrade.crds: CreateReplace` would update it."
	}
	pass.Report(model.Problem{Message: message, At: model.Object(o), Group: o.Unit})
}

// usersOf lists the objects of a definition's kind: those of its own unit, and those that the repository writes.
func usersOf(pass *rules.Pass, crd *object.Object) []*object.Object {
	others := pass.Head.Cluster(crd.Cluster).Declared(crd.Get("spec", "names", "kind").Str())
	others = slices.DeleteFunc(others, func(o *object.Object) bool { return o.Unit == crd.Unit })
	return slices.DeleteFunc(append(others, pass.Head.Unit(crd.Unit).Objects...), func(o *object.Object) bool {
		// A kind that was in use at base has its definition already.
		return !schema.Defines(crd, o) || pass.Base.Cluster(o.Cluster).Get(o.ID) != nil
	})
}

// definedElsewhere reports whether another unit gives the cluster a definition, or did at base.
func definedElsewhere(pass *rules.Pass, finder *definitions.Finder, crd *object.Object) bool {
	return finder.Updated(crd) != nil || pass.Base.Cluster(crd.Cluster).Get(crd.ID) != nil
}
