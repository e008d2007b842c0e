package security

import (
	"path"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// underOtherValues finds an object of a new values file as its chart rendered it at base, or returns nil.
// A values file that nothing installs is not to blame for what the chart always granted.
func underOtherValues(pass *rules.Pass, o *object.Object) *object.Object {
	own := pass.Head.Unit(o.Unit)
	if own == nil || own.Kind != unit.KindHelm || len(own.Releases) == 0 || pass.Base.Unit(o.Unit) != nil {
		return nil
	}
	for _, sibling := range pass.Base.Readers(path.Join(own.Releases[0].Dir, "Chart.yaml")) {
		for _, old := range sibling.Objects {
			if sibling.Kind == unit.KindHelm && old.ID == o.ID {
				return old
			}
		}
	}
	return nil
}
