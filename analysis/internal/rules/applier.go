package rules

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Applier returns what applies an object of head, and what it does with that object.
func (p *Pass) Applier(o *object.Object) (unit.Applier, unit.Handling) { return p.applierOn(p.Head, o) }

// ApplierAtBase is Applier for an object of base.
func (p *Pass) ApplierAtBase(o *object.Object) (unit.Applier, unit.Handling) {
	return p.applierOn(p.Base, o)
}

// applierOn takes the original base for what is running, also when the sides are swapped.
func (p *Pass) applierOn(side model.Revision, o *object.Object) (unit.Applier, unit.Handling) {
	applier, _ := side.Applier(o.Unit)
	last, running := p.OriginalBase.Applier(o.Unit)
	if !running || applier.Reinstalls(last.Deletion) {
		return applier, applier.Installing(o)
	}
	// Helm upgrades a release in the way that it was last applied, unless it is told otherwise.
	isLeftToHelm := applier.Release && applier.Update.Method == unit.EitherMethod
	if isLeftToHelm && last.Release && last.Update.Method != unit.Replace {
		applier.Update = last.Update
	}
	return applier, applier.Updating(o)
}
