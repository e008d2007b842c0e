package rendering

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd/applicationset"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// reportLeftOut is the part of render-failed about a path that a stand-in cluster needs and that does not exist.
// It is a warning, since git does not show whether there is such a cluster.
func reportLeftOut(pass *rules.Pass, u model.UnitChange) {
	before := &unit.Result{}
	if u.Before != nil {
		before = u.Before.Result
	}
	for _, lacking := range u.After.LeftOut {
		old := slices.ContainsFunc(before.LeftOut, func(was unit.LeftOut) bool { return was.Path == lacking.Path })
		if old || !pass.MayBeSelf(lacking.URL) || !wasMeant(pass, before, u.After, lacking) {
			continue
		}
		at := model.Unit(u.After.Unit)
		at.Field = lacking.Field
		pass.Report(model.Problem{
			Severity: model.Warning, At: at, Key: lacking.Path, New: true,
			Message: u.After.Name() + " " + whatItLacks(lacking),
		})
	}
}

// wasMeant tells a path that someone meant to exist from one that parameters only combine into.
func wasMeant(pass *rules.Pass, before *unit.Result, set *unit.Rendered, lacking unit.LeftOut) bool {
	switch {
	case strings.Contains(lacking.Path, "*"):
		// A set whose paths were never here can be one for another repository.
		return len(before.Objects) > 0 || pass.IsSelf(lacking.URL)
	case slices.ContainsFunc(before.Objects, func(o *object.Object) bool { return o.Name == lacking.Application }):
		return true
	}
	return lacking.Listed && !servedElsewhere(pass, set, lacking)
}

func whatItLacks(lacking unit.LeftOut) string {
	switch {
	case strings.Contains(lacking.Path, "*"):
		return fmt.Sprintf("names `%s`, which matches no path. An Application with it will not render.", lacking.Path)
	case lacking.Cluster == applicationset.AnyCluster:
		return fmt.Sprintf("names `%s`, which does not exist. An Application with it will not render.", lacking.Path)
	}
	return fmt.Sprintf("gives the cluster `%s` the path `%s`, which does not exist. "+
		"If Argo CD has that cluster, its Application will not render.", lacking.Cluster, lacking.Path)
}

// servedElsewhere reports whether another Argo CD makes the Application from its copy of the set. A list that
// several share names the clusters of them all.
func servedElsewhere(pass *rules.Pass, set *unit.Rendered, lacking unit.LeftOut) bool {
	return slices.ContainsFunc(pass.Units, func(other model.UnitChange) bool {
		return other.After != nil && other.After.Owner != nil && other.After.Owner.Name == lacking.Application &&
			other.After.Parent != set.Unit
	})
}
