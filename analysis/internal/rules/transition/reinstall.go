package transition

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

// identityChange is the part of an installation's identity that a change alters.
type identityChange struct {
	unit.IdentityPart
	was string
}

// changedIdentity reports whether the applier uninstalls a unit before it installs head, and why.
func changedIdentity(u model.UnitChange) (identityChange, bool) {
	if u.Before == nil || u.After == nil {
		return identityChange{}, false
	}
	for _, part := range u.After.Applier.Identity {
		change := identityChange{IdentityPart: part}
		if part.OfChart {
			change.was, change.Value = chartNames(u)
		}
		for _, old := range u.Before.Applier.Identity {
			if old.Name == part.Name && !part.OfChart {
				change.was = old.Value
			}
		}
		if change.was != "" && change.Value != "" && change.was != change.Value {
			return change, true
		}
	}
	return identityChange{}, false
}

// chartNames gives the names in Chart.yaml. Where one of the charts was not seen, it goes by their addresses.
func chartNames(u model.UnitChange) (before, after string) {
	if len(u.Before.Releases) != 1 || len(u.After.Releases) != 1 {
		return "", ""
	}
	was, is := u.Before.Releases[0], u.After.Releases[0]
	if was.Chart != "" && is.Chart != "" {
		return was.Chart, is.Chart
	}
	nameOf := func(release unit.Release) string {
		if release.Source.Kind != unit.Chart {
			return release.Chart
		}
		return path.Base(cmp.Or(release.Source.Name, release.Source.URL))
	}
	return nameOf(was), nameOf(is)
}

// uninstalled lists the objects of base whose loss an uninstall brings, although head has them too.
// The rest leave git, and are reported as pruned. A retained claim comes last.
func uninstalled(pass *rules.Pass, u model.UnitChange) (lost []*object.Object) {
	if u.Before == nil || u.After == nil {
		return nil
	}
	stays := map[object.ID]bool{}
	for _, o := range u.After.Objects {
		stays[o.ID] = true
	}
	var bound []*object.Object
	for _, o := range u.Before.Objects {
		if u.Before.Applier.Updating(o).KeepWithoutOwner || (!stays[o.ID] && u.After.Stop == nil) {
			continue
		}
		switch costly := costOf(pass, o); {
		case costly == nil:
		case retained(pass, costly):
			bound = append(bound, costly)
		default:
			lost = append(lost, costly)
		}
	}
	return append(lost, bound...)
}

func describeLoss(lost []*object.Object) string {
	text := fmt.Sprintf("deletes %s %s", lost[0].Title(), lossOf(lost[0]))
	if len(lost) > 1 {
		text += fmt.Sprintf(", and %d more like it", len(lost)-1)
	}
	return text
}

// reportReinstall reports what an uninstall takes along, and returns whether the unit is uninstalled.
func reportReinstall(pass *rules.Pass, u model.UnitChange) bool {
	change, reinstalled := changedIdentity(u)
	if !reinstalled {
		reportRemedyByUninstall(pass, u)
		return false
	}
	applier := u.After.Applier
	problem := model.Problem{
		At: model.Field(u.After.Owner.Root().At(change.Field)), Key: "reinstalled",
		Message: fmt.Sprintf("The %s of %s goes from `%s` to `%s`, so %s uninstalls it and installs it anew.",
			change.Name, u.After.Owner.Title(), change.was, change.Value, applier.Tool),
	}
	if change.Remark != "" {
		problem.Message += " " + change.Remark
	}
	switch lost := uninstalled(pass, u); {
	case len(lost) > 0:
		problem.Message += " That " + describeLoss(lost) + "."
		risk := deleted
		// A suspended release waits for a person. A variable can make two names equal.
		unsure := object.HasPlaceholder(change.was+change.Value) || (change.OfChart && u.After.Releases[0].Chart == "")
		if applier.ByHand || unsure {
			risk = probablyDeleted
		}
		reportLoss(pass, problem, lost[0], risk)
	case u.Before.Status() == unit.StatusFailed:
	case u.Before.Stop != nil || slices.ContainsFunc(u.Before.Releases, lacksValues):
		problem.Severity = model.Warning
		problem.Message += " Not all of it could be rendered: make sure that it holds no claim or CRD, " +
			"or that those have `helm.sh/resource-policy: keep`."
		pass.Report(problem)
	default:
		problem.Severity = model.Note
		problem.Message += " All of it is down in between."
		pass.Report(problem)
	}
	return true
}

func lacksValues(release unit.Release) bool { return release.Incomplete != "" }

// reportRemedyByUninstall reports a release that is uninstalled when an upgrade fails:
// as a warning when that is turned on, and as an error when this upgrade will fail.
func reportRemedyByUninstall(pass *rules.Pass, u model.UnitChange) {
	if u.Before == nil || u.After.Applier.UninstallsOnFailure == nil {
		return
	}
	lost := uninstalled(pass, u)
	if len(lost) == 0 {
		return
	}
	owner, tool := u.After.Owner, u.After.Applier.Tool
	setting := model.Field(owner.Root().At(u.After.Applier.UninstallsOnFailure))
	for _, change := range pass.Changes {
		if change.Before == nil || change.After == nil || change.After.Unit != u.After.ID {
			continue
		}
		faults := refusals(pass, definitions.NewFinder(pass), change)
		expires := change.Before.Get("spec", "ttlSecondsAfterFinished").Exists()
		if len(faults) > 0 && isUpdated(pass, change) && !expires {
			reportLoss(pass, model.Problem{
				At: model.Field(faults[0].At), Also: []model.Subject{setting}, Key: "uninstalled",
				Message: fmt.Sprintf("The API server will refuse to update `%s`: %s %s. "+
					"%s answers a failed upgrade of %s by uninstalling it. That %s.", change.After.ID,
					schema.Name(faults[0].At.Path()), faults[0].Text, tool, owner.Title(), describeLoss(lost)),
			}, lost[0], riskOf(faults[0]))
			return
		}
	}
	if u.Before.Applier.UninstallsOnFailure == nil {
		reportLoss(pass, model.Problem{
			At: setting, Key: "uninstalled",
			Message: fmt.Sprintf("From now on, %s answers any failed upgrade of %s by uninstalling it. That %s.",
				tool, owner.Title(), describeLoss(lost)),
			Fixes: model.FixBy("Roll back instead", model.Edit{Op: model.Set, At: setting, Value: "rollback"}),
		}, lost[0], probablyDeleted)
	}
}
