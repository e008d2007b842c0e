package transition

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// reportHandovers reports the objects that leave a unit while another unit of the cluster has them.
// They stay in git, and often do not change, but the old owner prunes them all the same.
func reportHandovers(pass *rules.Pass, u model.UnitChange) {
	if !u.Before.Applier.Known() || (u.After != nil && u.After.Stop != nil) {
		return
	}
	stays := map[object.ID]bool{}
	if u.After != nil {
		for _, o := range u.After.Objects {
			stays[o.ID] = true
		}
	}
	for _, o := range u.Before.Objects {
		if stays[o.ID] {
			continue
		}
		// An object that only loses its namespace is found again in its own unit.
		next, lost := heirOf(pass, o)
		if next != nil && next.Unit != o.Unit && lost != nil && riskToObject(pass, o) == deleted {
			reportHandover(pass, u, o, next, lost)
		}
	}
}

// heirOf returns an object as head has it, and what is lost if it is deleted: itself, or something that it installs.
func heirOf(pass *rules.Pass, o *object.Object) (next, lost *object.Object) {
	if lossOf(o) != "" {
		return pass.Head.Cluster(o.Cluster).Get(o.ID), o
	}
	if heir := pass.Head.OwnedBy(o); heir != nil {
		return heir.Owner, lostWith(pass, o)
	}
	return nil, nil
}

// costOf returns an object of base if its deletion is costly, or else something costly that goes with it, or nil.
func costOf(pass *rules.Pass, o *object.Object) *object.Object {
	if lossOf(o) != "" {
		return o
	}
	return lostWith(pass, o)
}

// lostWith returns something costly that is deleted with an owner, at any depth, or nil.
func lostWith(pass *rules.Pass, owner *object.Object) *object.Object {
	u := pass.Base.OwnedBy(owner)
	// A root that installs itself would lead back to itself.
	if u == nil || !u.Applier.Cascades || u.Parent == nil || u.Parent.ID != owner.Unit {
		return nil
	}
	for _, o := range pass.Base.Unit(u.ID).Objects {
		if u.Applier.Updating(o).KeepWithoutOwner {
			continue
		}
		if lost := costOf(pass, o); lost != nil {
			return lost
		}
	}
	return nil
}

func reportHandover(pass *rules.Pass, u model.UnitChange, o, next, lost *object.Object) {
	old, heir, loss := u.Before.Name(), pass.Head.Unit(next.Unit), lossOf(o)
	if heir == nil {
		return
	}
	if lost != o {
		loss = fmt.Sprintf("along with %s that it installs", lost.Title())
	}
	problem := model.Problem{
		At: model.Object(o).AtBase(), Also: []model.Subject{model.Object(next)}, Key: "handed over",
		Group: "handover from " + o.Unit,
		Message: fmt.Sprintf("%s leaves %s, which deletes it %s, unless %s happens to apply it first.",
			o.Title(), old, loss, heir.Name()),
	}
	risk := probablyDeleted
	switch {
	case heir.Applier.ByHand:
		risk = deleted
		problem.Message = fmt.Sprintf("%s leaves %s, which deletes it %s before anyone has %s apply it.",
			o.Title(), old, loss, heir.Name())
	// An upgrade deletes what left the release, whoever has taken it over. All others look at its labels first.
	case u.Before.Applier.Release && u.After != nil:
		risk = deleted
		problem.Message = fmt.Sprintf("%s leaves %s, whose upgrade deletes it %s, although %s has it too.",
			o.Title(), old, loss, heir.Name())
	}
	if mark := u.Before.Applier.KeepMark; mark != "" {
		problem.Message += " Annotate it with `" + mark + "` in a change of its own, and move it after that."
	}
	reportLoss(pass, problem, lost, risk)
}
