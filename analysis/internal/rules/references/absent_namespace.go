package references

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// checkNamespaces warns, once for each unit, of a namespace that it newly uses and that neither git nor the cluster's
// snapshot has.
func checkNamespaces(pass *rules.Pass) {
	type use struct{ unit, namespace string }
	seen := map[use]bool{}
	for o := range pass.Changed() {
		cluster, id := pass.Head.Cluster(o.Cluster), object.ID{Kind: "Namespace", Name: o.Namespace}
		live := cluster.Snapshot()
		if !live.Lists(id) || !live.Namespaced(o.APIVersion, o.Kind) || seen[use{o.Unit, id.Name}] {
			continue
		}
		seen[use{o.Unit, id.Name}] = true
		if id.Name == "" || object.Unfilled(id.Name) || len(live.Objects(id)) > 0 || usedAtBase(pass, o) ||
			mayCreateNamespace(pass, o) {
			continue
		}
		at := o.Get("metadata", "namespace")
		problem := model.Problem{Severity: model.Warning, At: model.Field(at), Group: id.String()}
		hint := ""
		if meant := nearNameOutside(cluster, id); meant != "" {
			hint = " There is `" + meant + "`."
			problem.Fixes = model.FixBy("Use `"+meant+"`",
				model.Edit{Op: model.Replace, At: problem.At, Old: id.Name, New: meant})
		}
		problem.Message = fmt.Sprintf("%s goes into the namespace `%s`, which is neither in git nor in %s, "+
			"so the API server would refuse it.%s %s", o.Title(), id.Name, live, hint, live.IfOutdated())
		pass.Report(problem)
	}
}

func usedAtBase(pass *rules.Pass, o *object.Object) bool {
	before := pass.Base.Unit(o.Unit)
	return before != nil && (before.Stop != nil || slices.ContainsFunc(before.Objects, func(old *object.Object) bool {
		return old.Namespace == o.Namespace
	}))
}

// mayCreateNamespace reports whether anything in git could make the namespace of an object.
func mayCreateNamespace(pass *rules.Pass, o *object.Object) bool {
	cluster, id := pass.Head.Cluster(o.Cluster), object.ID{Kind: "Namespace", Name: o.Namespace}
	creates := func(u *unit.Unit) bool { return u.Namespace == id.Name && createsItsNamespace(u) }
	if slices.ContainsFunc(cluster.Units(), creates) || cluster.Get(id) != nil {
		return true
	}
	for other := range pass.Changed() {
		// Projects and tenants are custom resources that stand for a namespace.
		if other.ID == id || other.Name == id.Name && other.Namespace != id.Name && standsForNamespace(other) {
			return true
		}
	}
	unseen := cluster.Unseen(id.Kind)
	return slices.ContainsFunc(pass.Units, func(u model.UnitChange) bool {
		// Most charts leave their namespace to others.
		return slices.Contains(unseen, u.After) && u.After.Kind != unit.KindFluxHelmRelease
	})
}

func standsForNamespace(o *object.Object) bool {
	return mayBeOperated(o) || o.Kind == "SubnamespaceAnchor"
}

// createsItsNamespace is false only for an owner of which it is known. Whoever installs a chart by hand can ask for it.
func createsItsNamespace(u *unit.Unit) bool {
	switch spec := u.Owner.Get("spec"); u.Kind {
	case unit.KindFluxKustomization:
		return false
	case unit.KindFluxHelmRelease:
		return spec.Get("install", "createNamespace").Bool()
	case unit.KindArgoApplication:
		return slices.Contains(spec.Get("syncPolicy", "syncOptions").Strings(), "CreateNamespace=true")
	}
	return true
}
