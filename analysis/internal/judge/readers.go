package judge

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// readers sorts the units that use one file by how far they got.
type readers struct {
	// judged is set when a render took the file in, and inFull when that render finished.
	judged, inFull bool
	// stopped lists the uses by units that did not render at head, and uncompared by those that did not at base.
	stopped, uncompared []discover.Use
	// assumed lists the uses by units that rendered, and rest on a stand-in.
	assumed []discover.Use
}

func (a *accounting) readersOf(file string, uses []discover.Use) readers {
	var r readers
	passedOver := false
	for _, use := range uses {
		latest := use.Either().Rendered()
		switch {
		case latest.Stop == nil && use.Read && !a.takes(latest, file, use):
			passedOver = true
		case latest.Stop != nil && !use.Defines && naming.IsHousekeeping(file) && !a.isInput(latest, file, use):
			// A document in the folder of a unit that stopped is not deployed.
		case latest.Stop != nil && use.After != nil:
			r.stopped = append(r.stopped, use)
			r.judged = r.judged || (use.Read && latest.Partial && !awaitsChart(latest, file))
		case use.Before != nil && use.Before.Rendered().Stop != nil:
			r.uncompared = append(r.uncompared, use)
			r.judged, r.inFull = true, r.inFull || use.After != nil
		default:
			r.judged, r.inFull = true, true
			if use.StandIn != nil {
				r.assumed = append(r.assumed, use)
			}
		}
	}
	if passedOver {
		// A chart that renders elsewhere makes nothing of the file, so one that fails is not known to deploy it.
		r.stopped = slices.DeleteFunc(r.stopped, func(use discover.Use) bool {
			return use.Role == scan.Data && !use.Defines && use.After.Rendered().Status() == unit.StatusFailed
		})
	}
	// The reason names the first unit, which should be the one that is surest to take the file.
	slices.SortStableFunc(r.stopped, func(a, b discover.Use) int { return cmp.Compare(b.Role, a.Role) })
	if r.inFull {
		// A chart whose bare defaults cannot stand alone is installed with the values that did render.
		r.stopped = slices.DeleteFunc(r.stopped, func(use discover.Use) bool {
			return isBareChart(use.After.Rendered())
		})
		r.uncompared = slices.DeleteFunc(r.uncompared, func(use discover.Use) bool {
			return isBareChart(use.Before.Rendered())
		})
	}
	return r
}

// isInput reports whether a unit that stopped would take a file whatever its name. A plugin's folder can be
// the whole repository, so there only a manifest counts.
func (a *accounting) isInput(u *unit.Rendered, file string, use discover.Use) bool {
	if use.Role == scan.Resource && u.Stop.Remedy == unit.AddPlugin {
		return scan.IsManifest(tree.Text(a.Base.Tree().Content(file))) ||
			scan.IsManifest(tree.Text(a.Head.Tree().Content(file)))
	}
	return use.Role > scan.Data
}

// takes reports whether a render made something of a file that it read.
func (a *accounting) takes(u *unit.Rendered, file string, use discover.Use) bool {
	if slices.Contains(u.PassedOver, file) {
		return slices.ContainsFunc(u.Objects, func(o *object.Object) bool { return o.Origin.Path == file })
	}
	return use.Role != scan.Data || a.Altered[u.ID]
}

// awaitsChart reports whether a file of a partly built unit belongs to a release that was left out.
func awaitsChart(u *unit.Rendered, file string) bool {
	return slices.ContainsFunc(u.Releases, func(release unit.Release) bool {
		owns := release.TakesValuesFrom(file) || (release.Source.Local() && tree.Under(file, release.Dir))
		return owns && !slices.ContainsFunc(u.Objects, func(o *object.Object) bool {
			return o.Origin.Release == release.Name
		})
	})
}

func isBareChart(u *unit.Rendered) bool {
	return u.Owner == nil && u.Kind == unit.KindHelm && u.Status() == unit.StatusSkipped && u.Stop.NeedsValues &&
		len(u.Releases) == 1 && len(u.Releases[0].Layers) == 0
}
