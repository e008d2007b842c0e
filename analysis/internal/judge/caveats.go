package judge

import (
	"cmp"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/fleet"
	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// caveats are the ways in which a file can be deployed that no unit stands for: by Fleet, or through an address
// that may be this repository.
type caveats struct {
	*accounting
	baseFleet, headFleet   *fleet.Bundles
	baseDoubts, headDoubts map[string]string
}

func (a *accounting) caveats() caveats {
	return caveats{a, a.Base.Fleet(), a.Head.Fleet(), a.Base.Doubts(a.Paths), a.Head.Doubts(a.Paths)}
}

// cover is account, with what the caveats take away from it.
func (c caveats) cover(file string, uses []discover.Use) model.CoveredFile {
	if c.Config.Ignores(file) {
		return c.account(file, uses)
	}
	bundles, doubt := c.headFleet, c.headDoubts[file]
	if c.Head.Tree().Stat(file) == tree.Missing {
		bundles, doubt = c.baseFleet, c.baseDoubts[file]
	}
	r := c.readersOf(file, uses)
	owned := func(use discover.Use) bool { return use.After.Owner != nil }
	unread := !r.judged && !slices.ContainsFunc(r.stopped, owned)
	inUse := !naming.IsHousekeeping(file) && !naming.IsSetAside(c.Head.Tree(), file)
	if only := bundles.Only(file); only.Role != 0 && unread && inUse {
		return c.coverForFleet(file, only)
	}
	covered := c.account(file, uses)
	switch held, changed := bundles.Holds(file), cmp.Or(doubt, bundles.Changes(file)); {
	case covered.Status == model.CoverageChecked && changed != "":
		covered.Status, covered.Reason = model.CoveragePartial, changed
	case covered.Status.Gap() && doubt != "":
		covered.Reason = doubt + " " + covered.Reason
	case held != "" && inUse && !r.judged && len(r.stopped) == 0 && path.Base(file) != "Chart.yaml":
		if covered.Reason = held; !covered.Status.Gap() {
			covered.Status = model.CoverageUnchecked
			c.addFaults(&covered, c.sides.Syntax(file, false))
		}
	}
	return covered
}

// coverForFleet judges a file's syntax, and whether what an overlay names exists.
func (c caveats) coverForFleet(file string, only fleet.File) model.CoveredFile {
	covered := model.CoveredFile{Path: file, Status: model.CoverageUnchecked, Reason: only.Reason}
	faults := c.sides.Syntax(file, only.Role != fleet.Overlay && only.Role != fleet.Part)
	exists := func(name string) bool { return c.Head.Tree().Stat(name) == tree.File }
	switch {
	case len(faults) > 0:
	case only.Role == fleet.Overlay && exists(file):
		faults = slices.DeleteFunc(slices.Clone(c.faultsOfNames(file)), func(fault *unit.Stop) bool {
			return path.Base(fault.Missing) == fleet.ChartOutput
		})
	case only.Role == fleet.Part && !exists(file) && exists(only.Kustomization):
		faults = slices.DeleteFunc(slices.Clone(c.faultsOfNames(only.Kustomization)), func(fault *unit.Stop) bool {
			return fault.Missing != file
		})
	}
	c.addFaults(&covered, faults)
	return covered
}
