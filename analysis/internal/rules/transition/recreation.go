package transition

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

// isSent reports whether an object that exists is applied at all.
func isSent(handling unit.Handling) bool { return handling.Ignored == "" && !handling.CreateOnly }

// recreationOf says when head's applier deletes an object to make it again.
// A mark of force also counts while only the running object has it.
func recreationOf(pass *rules.Pass, change model.Change) unit.Recreation {
	applier, handling := pass.Applier(change.After)
	if !isSent(handling) {
		return unit.Never
	}
	if change.Before != nil {
		if running := applier.Updating(change.Before); !running.Hook {
			return max(handling.Recreate, running.Recreate)
		}
	}
	return handling.Recreate
}

// reportRecreations reports the objects of a unit that lose something by being deleted and made again.
func reportRecreations(pass *rules.Pass, u model.UnitChange) {
	running := map[object.ID]*object.Object{}
	if u.Before != nil {
		if u.Before.Stop != nil && !u.Before.Partial {
			return
		}
		for _, o := range u.Before.Objects {
			running[o.ID] = o
		}
	}
	for _, o := range u.After.Objects {
		if !holdsData(o) && lossOf(o) == "" && pass.Base.OwnedBy(o) == nil {
			continue
		}
		change := model.Change{Before: running[o.ID], After: o}
		if recreationOf(pass, change) == unit.Always {
			reportAlwaysRemade(pass, u, change)
		} else if change.Before != nil {
			reportUntracked(pass, u, change)
		}
	}
}

// lossBy says what goes when a changed object is deleted, and returns the running object that holds that, if any.
func lossBy(pass *rules.Pass, change model.Change) (loss string, costly *object.Object) {
	if change.Before != nil {
		costly = costOf(pass, change.Before)
	}
	switch costly {
	case nil:
		return lossOf(change.After), nil
	case change.Before:
		return lossOf(costly), costly
	}
	return fmt.Sprintf("along with %s that it installs", costly.Title()), costly
}

func reportAlwaysRemade(pass *rules.Pass, u model.UnitChange, change model.Change) {
	o := change.After
	applier, handling := pass.Applier(o)
	isOld := change.Before != nil && u.Before.Applier.Updating(change.Before).Recreate == unit.Always
	if isOld && (handling.Hook || bytes.Equal(change.Before.JSON, o.JSON)) {
		return
	}
	loss, costly := lossBy(pass, change)
	if loss == "" || (change.Before == nil && o.Origin.Remote && !holdsData(o)) {
		return
	}
	how, when := "is replaced by force", "sync"
	if handling.Hook {
		how = "is a hook"
	}
	if applier.Release || !applier.Known() {
		when = "sync or upgrade"
	}
	problem := model.Problem{
		At: model.Field(o.Get("metadata", "annotations")), Key: "remade",
		Message: fmt.Sprintf("%s %s, so every %s deletes it %s, and makes it again.", o.Title(), how, when, loss),
	}
	risk := deleted
	switch {
	case handling.Recreate != unit.Always:
		// This change ends the danger, so it must be able to merge.
		risk = probablyDeleted
		problem.Message = fmt.Sprintf("The running %s is marked to be replaced by force, so the sync of this change "+
			"still deletes it %s. Take the mark off in the cluster before you merge.", o.Title(), loss)
	case costly == nil || !applier.Known():
		// A new object has no data yet, and may be meant as scratch space.
		risk = probablyDeleted
	}
	reportLoss(pass, problem, costly, risk)
}

// reportForced reports an update that the API server refuses, which force answers by deleting the object.
func reportForced(pass *rules.Pass, finder *definitions.Finder, change model.Change) {
	if change.Before == nil || change.After == nil || recreationOf(pass, change) != unit.WhenRefused ||
		(lossOf(change.Before) == "" && pass.Base.OwnedBy(change.Before) == nil) {
		return
	}
	faults := slices.Concat(refusals(pass, finder, change), invalidValues(pass, finder, change))
	if len(faults) == 0 {
		return
	}
	fault := faults[0]
	if loss, costly := lossBy(pass, change); costly != nil {
		reportLoss(pass, model.Problem{
			At: model.Field(fault.At), Key: "forced",
			Message: fmt.Sprintf("%s will be deleted %s. The API server refuses the update (%s %s), "+
				"and with force the answer to that is to delete the object and make it again.",
				change.After.Title(), loss, schema.Name(fault.At.Path()), fault.Text),
		}, costly, riskOf(fault))
	}
}

// riskOf is the risk of a deletion that follows from a refusal.
func riskOf(fault schema.Fault) deletionRisk {
	if fault.Doubt != schema.Certain {
		return probablyDeleted
	}
	return deleted
}

// invalidValues lists the faults for which the server answers Invalid, as it does for an immutable field.
// Force cannot tell the two apart. An unknown field or a wrong type gets another answer.
func invalidValues(pass *rules.Pass, finder *definitions.Finder, change model.Change) []schema.Fault {
	o := change.After
	faults, builtIn := schema.CheckBuiltIn(o, finder.Release(o))
	if !builtIn {
		definition := schema.Bundled(o.APIVersion, o.Kind)
		if definition == nil {
			definition = finder.FromCRD(finder.CRD(o), o)
		}
		if definition != nil {
			faults = definition.Check(pass.Context, o)
		}
	}
	return slices.DeleteFunc(faults, func(fault schema.Fault) bool {
		return fault.Misshapen() || fault.Dropped || fault.Doubt != schema.Certain || !change.Touches(fault.At.Path())
	})
}

// reportUntracked reports an object that its applier stops tracking, and so prunes, while git still holds it.
func reportUntracked(pass *rules.Pass, u model.UnitChange, change model.Change) {
	o := change.After
	was, is := u.Before.Applier.Updating(change.Before), u.After.Applier.Updating(o)
	if was.Untracked || !is.Untracked {
		return
	}
	risk := riskToObject(pass, change.Before)
	loss, costly := lossBy(pass, change)
	if risk == kept || costly == nil {
		return
	}
	how := "moves from the chart's templates to its `crds/`"
	if is.Hook {
		how = "becomes a hook"
	}
	problem := model.Problem{
		At: model.Object(o), Key: "untracked",
		Message: fmt.Sprintf("%s %s, so it is no longer part of %s, and will be deleted %s.",
			o.Title(), how, u.After.Name(), loss),
	}
	if risk < deleted {
		problem.Message += " " + doubtAbout(pass, change.Before)
	}
	reportLoss(pass, problem, costly, risk)
}

// reportLoss reports the deletion of a running object, which can be nil, as gravely as the risk justifies.
func reportLoss(pass *rules.Pass, problem model.Problem, running *object.Object, risk deletionRisk) {
	if running != nil && retained(pass, running) {
		risk = min(risk, probablyDeleted)
		problem.Message += " The volume is retained, but must be bound again by hand."
	}
	problem.Severity = risk.atMost(model.Error)
	pass.Report(problem)
}
