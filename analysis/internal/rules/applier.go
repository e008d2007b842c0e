package rules

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Applier returns what applies an object of head, and what it does with that object.
// Both are zero for an object that no unit holds.
func (p *Pass) Applier(o *object.Object) (unit.Applier, unit.Handling) {
	holder := p.Head.Unit(o.Unit)
	switch {
	case holder == nil:
		return unit.Applier{}, unit.Handling{}
	case p.Base.Unit(o.Unit) == nil:
		return holder.Applier, holder.Applier.Installing(o)
	}
	return holder.Applier, holder.Applier.Updating(o)
}
