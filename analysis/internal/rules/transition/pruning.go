package transition

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// deletionRisk is how sure it is that an object which leaves git is deleted from the cluster.
type deletionRisk int

const (
	kept deletionRisk = iota
	// possiblyDeleted means that git does not show what applies the object.
	possiblyDeleted
	// probablyDeleted means that its owner is deleted by hand, and then takes it along.
	probablyDeleted
	deleted
)

// atMost lowers a severity to the highest that the risk justifies.
func (r deletionRisk) atMost(severity model.Severity) model.Severity {
	if proved := []model.Severity{"", model.Note, model.Warning, model.Error}[r]; proved.Rank() < severity.Rank() {
		return proved
	}
	return severity
}

// riskToObject goes by base's settings, since they are the ones in the cluster when the change arrives.
func riskToObject(pass *rules.Pass, o *object.Object) deletionRisk {
	holder := pass.Base.Unit(o.Unit)
	if holder == nil {
		return kept
	}
	if pass.Head.Unit(o.Unit) == nil {
		if optsOut(o, holder.Unit, true) {
			return kept
		}
		return riskToContents(pass, holder.Unit)
	}
	switch {
	case optsOut(o, holder.Unit, false):
		return kept
	case holder.Applier.Prunes || holder.Kind == unit.KindHelm:
		return deleted
	case holder.Owner != nil:
		return kept
	case strings.HasSuffix(o.Group, "toolkit.fluxcd.io") && !pass.Base.Cluster(o.Cluster).Standalone():
		// The root that `flux bootstrap` makes prunes, whether or not it is in git.
		return deleted
	case o.Group == "argoproj.io":
		return probablyDeleted
	}
	return possiblyDeleted
}

// riskToContents is the risk to what a unit holds, when the whole unit leaves git.
func riskToContents(pass *rules.Pass, u *unit.Unit) deletionRisk {
	if u.Owner == nil && u.Kind != unit.KindHelm {
		return possiblyDeleted
	}
	if u.Owner == nil || !cascades(u) {
		return kept
	}
	if u.Parent == nil || pass.Head.Cluster(u.Owner.Cluster).Get(u.Owner.ID) != nil {
		// A root that leaves, or an owner that turns to another cluster, leaves its objects behind.
		return kept
	}
	return riskToObject(pass, u.Owner)
}

// cascades reports whether deleting an owner deletes what it installed.
func cascades(u *unit.Unit) bool {
	spec := u.Owner.Get("spec")
	switch {
	case spec.Get("suspend").Bool():
		return false
	case u.Owner.Kind == "Kustomization":
		policy := spec.Get("deletionPolicy").Str()
		return policy == "Delete" || policy == "WaitForTermination" || (u.Applier.Prunes && policy != "Orphan")
	case u.Owner.Kind == "Application":
		generated := u.Parent != nil && u.Parent.Generator &&
			!u.Parent.Owner.Get("spec", "syncPolicy", "preserveResourcesOnDeletion").Bool()
		return generated || hasResourcesFinalizer(u.Owner.Root())
	case u.Owner.Kind == "ApplicationSet":
		// What counts is whether its Applications take their own objects along.
		policy := spec.Get("syncPolicy")
		neverDeletes := slices.Contains([]string{"create-only", "create-update"}, policy.Get("applicationsSync").Str())
		if neverDeletes && hasResourcesFinalizer(u.Owner.Root()) {
			return false
		}
		return !policy.Get("preserveResourcesOnDeletion").Bool() || hasResourcesFinalizer(spec.Get("template"))
	}
	return true
}

func hasResourcesFinalizer(manifest object.Node) bool {
	return slices.ContainsFunc(manifest.Get("metadata", "finalizers").Strings(), func(name string) bool {
		return strings.HasPrefix(name, "resources-finalizer.argocd.argoproj.io")
	})
}

// optsOut reports whether an object asks not to be pruned. Each tool reads only its own annotations.
func optsOut(o *object.Object, holder *unit.Unit, ownerDeleted bool) bool {
	keep := o.Annotation("helm.sh/resource-policy") == "keep"
	switch holder.Kind {
	case unit.KindHelm, unit.KindFluxHelmRelease:
		inCRDsFolder := o.Kind == "CustomResourceDefinition" && !strings.Contains(o.Origin.Template, "/templates/")
		return keep || inCRDsFolder || o.Annotation("helm.sh/hook") != ""
	case unit.KindFluxKustomization:
		return fluxKeeps(o)
	case unit.KindArgoApplication:
		options := o.Annotation("argocd.argoproj.io/sync-options") +
			strings.Join(holder.Owner.Get("spec", "syncPolicy", "syncOptions").Strings(), ",")
		if ownerDeleted {
			return keep || strings.Contains(options, "Delete=false") || strings.Contains(options, "Delete=confirm")
		}
		return strings.Contains(options, "Prune=false") || strings.Contains(options, "Prune=confirm")
	}
	return keep || fluxKeeps(o) || strings.Contains(o.Annotation("argocd.argoproj.io/sync-options"), "Prune=false")
}

func fluxKeeps(o *object.Object) bool {
	return marked(o, "kustomize.toolkit.fluxcd.io/prune", "disabled") ||
		marked(o, "kustomize.toolkit.fluxcd.io/reconcile", "disabled") ||
		marked(o, "kustomize.toolkit.fluxcd.io/ssa", "ignore") ||
		marked(o, "fluxcd.controlplane.io/prune", "disabled")
}

// marked reports whether an annotation or a label has a value, in any case. Flux reads its switches in this way.
func marked(o *object.Object, key, value string) bool {
	return strings.EqualFold(o.Annotation(key), value) || strings.EqualFold(o.Labels()[key], value)
}
