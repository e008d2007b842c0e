package rendering

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// reportLeftReleases tells of the releases that a helmfile no longer acts on. They stay, and keep their objects.
func reportLeftReleases(pass *rules.Pass) {
	for _, u := range pass.Units {
		old := u.Before
		if u.After != nil || !isRelease(old) || (len(old.Objects) == 0 && old.Stop == nil) {
			continue
		}
		moved := slices.ContainsFunc(pass.Units, func(other model.UnitChange) bool {
			return other.Before == nil && isRelease(other.After) && releaseID(other.After) == releaseID(old)
		})
		if !moved && !reportHeir(pass, old) {
			pass.Note(fmt.Sprintf("%s is no longer deployed, but stays in the cluster with its objects. "+
				"Helmfile removes only a release that it acts on and that says `installed: false`.", old.Name()))
		}
	}
}

func isRelease(u *unit.Rendered) bool {
	return u != nil && u.Kind == unit.KindHelmfileRelease && u.Owner != nil
}

// releaseID is what Helm knows a release by.
func releaseID(u *unit.Rendered) [2]string {
	return [2]string{u.Owner.Namespace, u.Owner.Get("spec", "name").Str()}
}

// reportHeir reports another release that now has an object of the old one. It is only a warning, since the
// old release may be removed by hand.
func reportHeir(pass *rules.Pass, old *unit.Rendered) bool {
	for _, u := range pass.Units {
		if !isRelease(u.After) || u.After.Cluster != old.Cluster || u.After.Owner.Get("spec", "TakeOwnership").Bool() {
			continue
		}
		for _, o := range u.After.Objects {
			same := func(other *object.Object) bool { return other.ID == o.ID }
			hadIt := u.Before != nil && slices.ContainsFunc(u.Before.Objects, same)
			if hadIt || !hasFixedIdentity(o) || !slices.ContainsFunc(old.Objects, same) {
				continue
			}
			pass.Report(model.Problem{
				Severity: model.Warning, At: model.Object(u.After.Owner), Key: "left " + old.Owner.Name,
				Message: fmt.Sprintf("%s stays in the cluster and owns %s, so Helm refuses to give that to `%s`. "+
					"Keep the release's name, uninstall the old release first, or set `takeOwnership`.",
					old.Name(), o.Title(), u.After.Owner.Name),
			})
			return true
		}
	}
	return false
}
