package gitops

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

var _ = Family.Add(&rules.Rule{
	ID:       "namespace-missing",
	Severity: model.Error,
	Summary:  "An object needs a namespace, names none, and its applier has no default.",
	Why: "A Flux Kustomization puts nothing into `default`. It stops with \"namespace not specified\", " +
		"and applies nothing else from its folder. A custom kind counts only when its scope is known.",
	Remedy: "Set `metadata.namespace`, `namespace` in the kustomization, or the owner's `targetNamespace`.",
	Example: `
-- clusters/prod/shop.yaml --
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
   name: settings
-  namespace: shop
`,
	Fixes:    true,
	Requires: definitions.Work,
	Check:    checkNamespaces,
})

func checkNamespaces(pass *rules.Pass) {
	finder := definitions.NewFinder(pass)
	for _, sides := range unitsAtHead(pass) {
		u, old := sides.After, withoutNamespace(sides.Before)
		// Such a unit has stopped already, or gets its namespace from outside git.
		if slices.ContainsFunc(old, hasKnownSchema) {
			continue
		}
		for _, o := range withoutNamespace(u) {
			if slices.ContainsFunc(old, func(was *object.Object) bool { return was.Is(o.Group, o.Kind) }) {
				continue
			}
			if hasKnownSchema(o) || (schema.Custom(o) && isNamespaced(pass, finder.CRD(o), o)) {
				reportOwnerLacks(pass, u, "targetNamespace", missingNamespace(u, o))
			}
		}
	}
}

// isNamespaced goes by a custom kind's definition, which can be nil, or else by the APIs of the cluster's snapshot.
func isNamespaced(pass *rules.Pass, crd, o *object.Object) bool {
	if crd != nil {
		return crd.Get("spec", "scope").Str() == "Namespaced"
	}
	return pass.Head.Cluster(o.Cluster).Snapshot().Namespaced(o.APIVersion, o.Kind)
}

// withoutNamespace lists the objects that a unit's applier refuses if their kind has namespaces.
func withoutNamespace(u *unit.Rendered) []*object.Object {
	if u == nil || !u.Applier.NeedsNamespace {
		return nil
	}
	return objectsWhere(u, func(o *object.Object) bool {
		return o.Namespace == "" && !o.ClusterScoped() && u.Applier.Updating(o).Ignored == ""
	})
}

// hasKnownSchema reports whether a kind is built in or bundled, so that its scope is known without a definition.
func hasKnownSchema(o *object.Object) bool {
	_, builtIn := schema.LifecycleOf(o.APIVersion, o.Kind)
	return builtIn || schema.Bundled(o.APIVersion, o.Kind) != nil
}

func missingNamespace(u *unit.Rendered, o *object.Object) model.Problem {
	at := model.Field(o.Get("metadata", "namespace"))
	problem := model.Problem{
		At: at, Group: u.ID,
		Message: fmt.Sprintf("%s names no namespace, and %s gives it none, so %s.",
			o.Title(), u.Name(), u.Applier.OnRefusal),
	}
	var used []string
	for _, other := range objectsWhere(u, func(other *object.Object) bool { return other.Namespace != "" }) {
		used = append(used, other.Namespace)
	}
	if used = slices.Compact(used); len(used) == 1 {
		problem.Fixes = model.FixBy("Put it in `"+used[0]+"`, with the rest",
			model.Edit{Op: model.Set, At: at, Value: used[0]})
	}
	return problem
}
