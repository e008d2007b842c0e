package gitops

import (
	"bytes"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// applicationOf is the Application that installs a unit, or nil.
func applicationOf(u *unit.Rendered) *object.Object {
	if u != nil && u.Owner != nil && u.Owner.Is(argocd.Group, "Application") {
		return u.Owner
	}
	return nil
}

// underArgoCD says whether Argo CD installs a unit. Where the unit's owner is not in the repository,
// it searches all of the unit's objects for Argo CD's annotations.
var underArgoCD = &rules.Shared[*unit.Rendered, bool]{
	Name: "underArgoCD",
	Do: func(u *unit.Rendered) bool {
		if u.Owner != nil {
			return applicationOf(u) != nil
		}
		return slices.ContainsFunc(u.Objects, func(o *object.Object) bool {
			return bytes.Contains(o.JSON, []byte(argocd.AnnotationPrefix)) && argocd.IsAnnotated(o)
		})
	},
}

// handlingOf is pass.Applier for a unit of either side. Where only annotations show that Argo CD installs the unit,
// it gives Argo CD's defaults. A rule that calls it requires underArgoCD.
func handlingOf(pass *rules.Pass, u *unit.Rendered, o *object.Object) (unit.Applier, unit.Handling) {
	applier := u.Applier
	if u.Owner == nil && underArgoCD.Get(pass, u) {
		applier = argocd.AssumedApplier()
	}
	return applier, applier.Updating(o)
}

// unitsAtHead lists the reached units that the change does not remove.
func unitsAtHead(pass *rules.Pass) []model.UnitChange {
	return slices.DeleteFunc(slices.Clone(pass.Units), func(sides model.UnitChange) bool { return sides.After == nil })
}

// argoUnits lists the reached units that Argo CD installs at head. A rule that calls it requires underArgoCD.
func argoUnits(pass *rules.Pass) []model.UnitChange {
	return slices.DeleteFunc(unitsAtHead(pass), func(sides model.UnitChange) bool {
		return !underArgoCD.Get(pass, sides.After)
	})
}

// ownerDiffers reports whether a unit that both sides have differs in a field of its owner.
func ownerDiffers(sides model.UnitChange, keys ...string) bool {
	return sides.Before != nil && sides.After != nil &&
		!bytes.Equal(sides.Before.Owner.Get(keys...).JSON(), sides.After.Owner.Get(keys...).JSON())
}

// ownerField gives a field of a unit's owner for a problem's Also, or nothing if there is no owner.
func ownerField(u *unit.Rendered, keys ...string) []model.Subject {
	if u == nil || u.Owner == nil {
		return nil
	}
	return []model.Subject{model.Field(u.Owner.Get(keys...))}
}

func selfHeals(application *object.Object) bool {
	return argocd.Automated(application).Get("selfHeal").Bool()
}

// argoSettings is the data of Argo CD's own ConfigMap, if the repository installs it beside the Application.
func argoSettings(side model.Revision, application *object.Object) object.Node {
	if application == nil {
		return object.Node{}
	}
	id := object.ID{Kind: "ConfigMap", Namespace: application.Namespace, Name: "argocd-cm"}
	return side.Cluster(application.Cluster).Get(id).Get("data")
}
