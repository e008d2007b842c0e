package gitops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "definition-order",
	Severity: model.Error,
	Summary:  "A custom resource must be applied before the definition that this change brings for its kind.",
	Why: "A Flux Kustomization tries all of its objects before it applies any. One of an unknown kind stops it, " +
		"so a release in the same folder, or one that waits for it, never installs the definition. " +
		"Helm refuses a release in the same way when the definition is one of its templates.",
	Remedy: "Move the resource to a Kustomization that has the other in `dependsOn`. " +
		"In a chart, move the definition to `crds/`.",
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
-- shop/widget.yaml --
+apiVersion: example.com/v1
+kind: Widget
+metadata: {name: first, namespace: shop}
-- shop/operator.yaml --
+apiVersion: helm.toolkit.fluxcd.io/v2
+kind: HelmRelease
+metadata: {name: operator, namespace: flux-system}
+spec:
+  interval: 10m
+  chart:
+    spec: {chart: ./charts/operator, sourceRef: {kind: GitRepository, name: flux-system}}
-- shop/namespace.yaml --
 apiVersion: v1
 kind: Namespace
 metadata: {name: shop}
-- charts/operator/Chart.yaml --
+{apiVersion: v2, name: operator, version: 1.0.0}
-- charts/operator/crds/widget.yaml --
+apiVersion: apiextensions.k8s.io/v1
+kind: CustomResourceDefinition
+metadata: {name: widgets.example.com}
+spec:
+  group: example.com
+  scope: Namespaced
+  names: {kind: Widget, plural: widgets}
+  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`,
	Transition: true,
	Check:      checkDefinitionOrder,
})

func checkDefinitionOrder(pass *rules.Pass) {
	for _, change := range pass.Changes {
		crd := change.After
		if crd == nil || crd.Kind != schema.CRDKind {
			continue
		}
		for o := range pass.Changed(crd.Get("spec", "names", "kind").Str()) {
			if o.Cluster != crd.Cluster || !serves(crd, o) || serves(change.Before, o) || !comesTooLate(pass, crd, o) {
				continue
			}
			if !servedAlready(pass, o) && !servedInTime(pass, o) {
				pass.Report(definedTooLate(pass, crd, o))
			}
		}
	}
}

func serves(crd, o *object.Object) bool {
	return crd != nil && schema.Defines(crd, o) && schema.VersionIn(crd, o.Version()).Get("served").Bool()
}

// comesTooLate reports whether a definition cannot be applied until an object of its kind has been.
func comesTooLate(pass *rules.Pass, crd, o *object.Object) bool {
	u := pass.Head.Unit(o.Unit)
	applier, handling := pass.Applier(o)
	switch {
	case handling.Ignored != "" || handling.Hook:
		return false
	case crd.Unit != o.Unit:
		return applier.DryRunsAll && newStall(pass, u.Unit).holdsUp(pass.Head.Unit(crd.Unit).Unit)
	}
	// A chart that asks for the cluster's APIs can leave the object out at its first install.
	return applier.Release && strings.Contains(crd.Origin.Template, "/templates/") &&
		!slices.Contains(u.Reads, unit.Read{Op: unit.ReadAPIs})
}

// servedAlready reports whether base shows that the cluster has the kind, by a definition or by an object of it.
func servedAlready(pass *rules.Pass, o *object.Object) bool {
	cluster := pass.Base.Cluster(o.Cluster)
	// Flux's own kinds are there before Flux applies anything.
	return strings.HasSuffix(o.Group, ".toolkit.fluxcd.io") ||
		slices.Contains(cluster.Config().APIVersions, o.APIVersion) ||
		slices.Contains(cluster.Config().APIVersions, o.APIVersion+"/"+o.Kind) ||
		slices.ContainsFunc(cluster.List(schema.CRDKind, o.Kind), func(old *object.Object) bool {
			return serves(old, o) || (old.APIVersion == o.APIVersion && old.Kind == o.Kind)
		})
}

func servedInTime(pass *rules.Pass, o *object.Object) bool {
	return slices.ContainsFunc(pass.Head.Cluster(o.Cluster).List(schema.CRDKind), func(crd *object.Object) bool {
		return serves(crd, o) && !comesTooLate(pass, crd, o)
	})
}

func definedTooLate(pass *rules.Pass, crd, o *object.Object) model.Problem {
	u, definer := pass.Head.Unit(o.Unit), pass.Head.Unit(crd.Unit)
	problem := model.Problem{At: model.Object(o), Group: u.ID + " " + definer.ID}
	problem.Message = fmt.Sprintf("%s needs the definition of `%s` in `%s`. %s brings it, but only after %s, "+
		"which stops at the unknown kind: %s.",
		o.Title(), o.Kind, o.APIVersion, definer.Name(), u.Name(), u.Applier.OnRefusal)
	if u.ID == definer.ID {
		problem.Message = fmt.Sprintf("%s needs the definition of `%s` in `%s`, "+
			"which is a template of the same chart. "+
			"Helm looks up every kind before it applies any, so %s.",
			o.Title(), o.Kind, o.APIVersion, u.Applier.OnRefusal)
	}
	// A new cluster may get its definitions at bootstrap.
	base, head := pass.Base.Cluster(o.Cluster), pass.Head.Cluster(o.Cluster)
	if cmp.Or(len(base.Units()) == 0, head.Standalone(), len(head.Unseen(schema.CRDKind)) > 0) {
		problem.Severity = model.Warning
		problem.Message += " That holds unless the cluster has the definition from somewhere that is not in sight."
	}
	return problem
}
