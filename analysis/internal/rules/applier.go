package rules

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Applier returns what applies an object of head, and what it does with that object.
func (p *Pass) Applier(o *object.Object) (unit.Applier, unit.Handling) {
	applier, _ := p.Head.Applier(o.Unit)
	if _, running := p.Base.Applier(o.Unit); running {
		return applier, applier.Updating(o)
	}
	return applier, applier.Installing(o)
}
