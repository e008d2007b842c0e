package transition

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// deletionRisk is how sure it is that an object is deleted from the cluster.
type deletionRisk int

const (
	kept deletionRisk = iota
	// possiblyDeleted means that git does not show what applies the object.
	possiblyDeleted
	// probablyDeleted means that it depends on a person, or on which of two controllers comes first.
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

// riskToObject is the risk to an object of base that leaves its unit.
func riskToObject(pass *rules.Pass, o *object.Object) deletionRisk {
	before, after := pass.Base.Unit(o.Unit), pass.Head.Unit(o.Unit)
	if before == nil {
		return kept
	}
	handling := before.Applier.Updating(o)
	switch {
	case after == nil && handling.KeepWithoutOwner:
		return kept
	case after == nil:
		return riskToContents(pass, before.Unit)
	case before.Applier.Known() || before.Applier.Prunes:
		return riskOfPruning(before, after, o)
	case handling.Keep:
		return kept
	case handling.Keeper == unit.PruningRoot && !pass.Base.Cluster(o.Cluster).Standalone():
		return deleted
	case handling.Keeper == unit.Person:
		return probablyDeleted
	}
	return possiblyDeleted
}

// riskOfPruning looks at the settings of both sides, since the owner's change and the object's arrive in either order.
// The object's own marks are those of base, which are the ones in the cluster.
func riskOfPruning(before, after *unit.Rendered, o *object.Object) deletionRisk {
	prunes := func(applier unit.Applier) bool { return applier.Prunes && !applier.Updating(o).Keep }
	switch {
	case !prunes(before.Applier) && !prunes(after.Applier):
		if after.Applier.ByHand && after.Applier.Remembers && !after.Applier.Updating(o).Keep {
			return possiblyDeleted
		}
		return kept
	case !prunes(before.Applier) && !after.Applier.Remembers,
		after.Applier.Updating(o).MayKeep,
		after.Applier.SparesLast && len(after.Objects) == 0:
		return probablyDeleted
	}
	return deleted
}

// doubtAbout says why it is not sure that an object is pruned.
func doubtAbout(pass *rules.Pass, o *object.Object) string {
	before, after := pass.Base.Unit(o.Unit), pass.Head.Unit(o.Unit)
	switch {
	case after == nil || !after.Applier.Known():
	case !before.Applier.Prunes && after.Applier.Prunes && !after.Applier.Remembers:
		return "That is, if " + after.Applier.Tool + " turns pruning on before it sees the object go."
	case after.Applier.ByHand && !after.Applier.Prunes:
		return "That is, once someone syncs it with pruning."
	case after.Applier.Updating(o).MayKeep:
		return "That is, if " + after.Applier.Tool + " tracks objects by their `app.kubernetes.io/instance` label."
	case len(after.Objects) == 0:
		return "That is, once someone syncs: " + after.Applier.Tool + " does not prune all objects by itself."
	}
	return "That is, if what applies it prunes, which git does not show."
}

// riskToContents is the risk to what a unit holds, when the whole unit leaves git.
func riskToContents(pass *rules.Pass, u *unit.Unit) deletionRisk {
	switch {
	case u.Owner == nil && !u.Applier.Prunes:
		return possiblyDeleted
	case !u.Applier.Cascades:
		return kept
	case u.Parent == nil || pass.Head.Cluster(u.Owner.Cluster).Get(u.Owner.ID) != nil:
		// A root that leaves, or an owner that turns to another cluster, leaves its objects behind.
		return kept
	}
	return riskToObject(pass, u.Owner)
}

// riskToNamespaceOf is the risk that an object goes with its Namespace, from which none of its own marks saves it.
func riskToNamespaceOf(pass *rules.Pass, o *object.Object) deletionRisk {
	id := object.ID{Kind: "Namespace", Name: o.Namespace}
	i := slices.IndexFunc(pass.Changes, func(change model.Change) bool {
		return change.After == nil && change.Before.ID == id && change.Before.Cluster == o.Cluster
	})
	if i < 0 || pass.Head.Cluster(o.Cluster).Get(id) != nil {
		return kept
	}
	return riskToObject(pass, pass.Changes[i].Before)
}
