package gitops

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// objectsWhere lists the objects of a unit, which can be nil, that pass a test.
func objectsWhere(u *unit.Rendered, test func(*object.Object) bool) (found []*object.Object) {
	if u == nil {
		return nil
	}
	for _, o := range u.Objects {
		if test(o) {
			found = append(found, o)
		}
	}
	return found
}

// reportOwnerLacks reports a problem that a field of the unit's owner would end. Where git does not show
// what installs the owner, a patch there may add that field.
func reportOwnerLacks(pass *rules.Pass, u *unit.Rendered, field string, problem model.Problem) {
	problem.Also = append(problem.Also, ownerField(u, "spec", field)...)
	if pass.Head.Cluster(u.Cluster).Standalone() && !u.OwnerSeen {
		problem.Severity = model.Warning
		problem.Message += " Whatever installs " + u.Name() + " may add `" + field + "`."
	}
	pass.Report(problem)
}
