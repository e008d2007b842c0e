package judge

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/judge/alone"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/config"
)

// Change is what coverage is worked out from.
type Change struct {
	Base, Head *discover.Graph
	// Paths lists the changed paths, in order, and Pairs the units that they reach.
	Paths []string
	Pairs []discover.Pair
	// Altered holds the ids of the units in which an object changes.
	Altered map[string]bool
	Config  config.Repo
	// OnlyUsed leaves out the files that none of the pairs uses, for a trial on some units.
	OnlyUsed bool
}

// Coverage is the answer for every changed file.
type Coverage struct {
	Files []model.CoveredFile
	// Before and After are the objects of the files that were judged alone.
	Before, After []*object.Object
	// Failures lists the deployed files that could not be read or parsed for a reason that is not the repository's.
	Failures []*unit.Stop
}

type accountant struct {
	Change
	Coverage
	sides alone.Sides
	// names holds the faults of each kustomization that was checked.
	names map[string][]*unit.Stop
}

// Account starts from the changed paths, and says for each who read it. What no render reached it judges alone.
func Account(change Change) Coverage {
	a := &accountant{Change: change, sides: alone.Sides{Base: change.Base, Head: change.Head}}
	a.names = map[string][]*unit.Stop{}
	uses := discover.Uses(change.Pairs, change.Paths)
	for _, file := range change.Paths {
		if !change.OnlyUsed || len(uses[file]) > 0 {
			a.Files = append(a.Files, a.account(file, uses[file]))
		}
	}
	return a.Coverage
}

// readers sorts the uses of one file.
type readers struct {
	// judged is set when a render took the file in, and inFull when that render finished.
	judged, inFull bool
	// stopped lists the uses by units that did not render at head, and uncompared by those that did not at base.
	stopped, uncompared []discover.Use
}

func (a *accountant) readersOf(file string, uses []discover.Use) readers {
	var r readers
	passedOver := false
	for _, use := range uses {
		latest := use.Either().Rendered()
		switch {
		case latest.Stop == nil && use.Read && !a.takes(latest, file, use):
			passedOver = true
		case latest.Stop != nil && !use.Defines && naming.IsHousekeeping(file) && !a.isInput(latest, file, use):
		case latest.Stop != nil && use.After != nil:
			r.stopped = append(r.stopped, use)
			r.judged = r.judged || use.Read && latest.Partial && !awaitsChart(latest, file)
		case use.Before != nil && use.Before.Rendered().Stop != nil:
			r.uncompared = append(r.uncompared, use)
			r.judged, r.inFull = true, r.inFull || use.After != nil
		default:
			r.judged, r.inFull = true, true
		}
	}
	if passedOver {
		// A chart that renders elsewhere makes nothing of the file, so one that fails is not known to deploy it.
		r.stopped = slices.DeleteFunc(r.stopped, func(use discover.Use) bool {
			return use.Role == scan.Data && !use.Defines && use.After.Rendered().Status() == unit.StatusFailed
		})
	}
	// The unit that is surest to take the file speaks for all.
	slices.SortStableFunc(r.stopped, func(a, b discover.Use) int { return cmp.Compare(b.Role, a.Role) })
	if r.inFull {
		// A chart whose bare defaults cannot stand alone is installed with the values that did render.
		r.stopped = slices.DeleteFunc(r.stopped, func(use discover.Use) bool { return isBareChart(use.After.Rendered()) })
		r.uncompared = slices.DeleteFunc(r.uncompared, func(use discover.Use) bool {
			return isBareChart(use.Before.Rendered())
		})
	}
	return r
}

// isInput reports whether a unit that stopped would take a file whatever its name. A plugin's folder can be
// the whole repository, so there only a manifest counts.
func (a *accountant) isInput(u *unit.Rendered, file string, use discover.Use) bool {
	if use.Role == scan.Resource && u.Stop.Remedy == unit.AddPlugin {
		return scan.IsManifest(tree.Text(a.Base.Tree().Content(file))) ||
			scan.IsManifest(tree.Text(a.Head.Tree().Content(file)))
	}
	return use.Role > scan.Data
}

// takes reports whether a render made something of a file that it read.
func (a *accountant) takes(u *unit.Rendered, file string, use discover.Use) bool {
	if slices.Contains(u.PassedOver, file) {
		return slices.ContainsFunc(u.Objects, func(o *object.Object) bool { return o.Origin.Path == file })
	}
	return use.Role != scan.Data || a.Altered[u.ID]
}

// awaitsChart reports whether a file of a partly built unit belongs to a release that was left out.
func awaitsChart(u *unit.Rendered, file string) bool {
	return slices.ContainsFunc(u.Releases, func(release unit.Release) bool {
		owns := release.TakesValuesFrom(file) || release.Source.Local() && tree.Under(file, release.Dir)
		return owns && !slices.ContainsFunc(u.Objects, func(o *object.Object) bool {
			return o.Origin.Release == release.Name
		})
	})
}

func isBareChart(u *unit.Rendered) bool {
	return u.Owner == nil && u.Kind == unit.KindHelm && u.Status() == unit.StatusSkipped && u.Stop.NeedsValues &&
		len(u.Releases) == 1 && len(u.Releases[0].Layers) == 0
}

func (a *accountant) account(file string, uses []discover.Use) model.CoveredFile {
	r := a.readersOf(file, uses)
	covered := model.CoveredFile{Path: file, Status: model.CoveragePartial}
	// That a generator's pattern matches its folder is not enough to call a file deployed.
	if !r.judged && !slices.ContainsFunc(r.stopped, deploys) {
		look := a.lookOf(file)
		if covered.Reason = look.Reason; look.Reason == "" {
			covered.Status = model.CoverageUnrelated
		} else {
			a.judgeAlone(&covered, look, nil)
		}
		return covered
	}
	switch {
	case len(r.stopped) > 0:
		covered.Reason = whyStopped(r.stopped)
		for _, use := range r.stopped {
			sides := model.UnitChange{After: use.After.Rendered()}
			if use.Before != nil {
				sides.Before = use.Before.Rendered()
			}
			covered.Stopped = append(covered.Stopped, sides)
		}
		if !r.judged {
			isValues := slices.ContainsFunc(r.stopped, func(use discover.Use) bool { return use.Role == scan.Values })
			a.judgeAlone(&covered, alone.Look{Values: isValues}, r.stopped)
		}
		a.checkNamesOfRemoved(&covered, r.stopped)
	case len(r.uncompared) > 0:
		before := r.uncompared[0].Before.Rendered()
		covered.Reason = fmt.Sprintf("%s did not render at base, so what changes in it is not known: %s %s",
			before.Name(), before.Stop.Sentence(), nextStepAtBase(before.Stop))
	default:
		covered.Status = model.CoverageChecked
	}
	return covered
}

// deploys is false for a file that only lies under a folder which a skipped generator's pattern matches.
func deploys(use discover.Use) bool { return !use.After.Generator || use.Role != scan.Nearby }

func (a *accountant) lookOf(file string) alone.Look {
	if a.Config.Ignores(file) {
		return alone.Look{}
	}
	base, head := a.Base.Tree(), a.Head.Tree()
	if head.Stat(file) == tree.File || head.Submodule(file) == file {
		// A file that the change spoils can lose the very signs that it is deployed.
		if look := alone.LookOf(head, file); look.Reason != "" || base.Stat(file) != tree.File {
			return look
		}
	}
	if look := alone.LookOf(base, file); !look.Orphan || head.Stat(file) == tree.File {
		return look
	}
	return alone.Look{}
}

// judgeAlone gives a file its faults and its status. The objects go to the units that would have held them.
func (a *accountant) judgeAlone(covered *model.CoveredFile, look alone.Look, stopped []discover.Use) {
	file := covered.Path
	faults := a.sides.Syntax(file, look.Values)
	namesOthers := slices.Contains(kustomize.FileNames, path.Base(file))
	if len(faults) == 0 && namesOthers && a.Head.Tree().Stat(file) == tree.File {
		faults = a.faultsOfNames(file)
	}
	a.addFaults(covered, faults)

	whole := slices.ContainsFunc(stopped, func(use discover.Use) bool { return use.Role == scan.Resource })
	var before, after []*object.Object
	// The objects of a file that nothing lists reach no cluster, so their faults would be idle talk.
	if !look.Values && !look.Orphan {
		before, after = a.sides.Objects(file, !whole)
	}
	// Loading a chart checks its Chart.yaml, and the dependencies that lie in the repository.
	loaded := path.Base(file) == "Chart.yaml" && slices.ContainsFunc(stopped, func(use discover.Use) bool {
		return use.Read
	})
	unaltered := look.Values && len(stopped) > 0 && a.sides.SameValues(file)
	if len(before)+len(after) == 0 && !namesOthers && !loaded && !unaltered {
		covered.Status = model.CoverageUnchecked
	}
	holders := map[string]*unit.Unit{}
	for _, use := range stopped {
		holders[use.After.Cluster+" "+use.After.Namespace] = use.After.Unit
	}
	if len(holders) == 0 {
		holders[""] = &unit.Unit{}
	}
	for _, key := range slices.Sorted(maps.Keys(holders)) {
		a.Before, a.After = placed(a.Before, before, holders[key]), placed(a.After, after, holders[key])
	}
}

func placed(all, objects []*object.Object, holder *unit.Unit) []*object.Object {
	for _, o := range objects {
		all = append(all, o.Placed(holder.ID, holder.Cluster, holder.Namespace))
	}
	return all
}

// checkNamesOfRemoved finds the kustomizations that still name a removed file, in units that stop before they
// see that.
func (a *accountant) checkNamesOfRemoved(covered *model.CoveredFile, stopped []discover.Use) {
	if a.Head.Tree().Stat(covered.Path) != tree.Missing {
		return
	}
	seen := map[string]bool{}
	for _, use := range stopped {
		for _, kustomization := range use.After.Kustomizations() {
			if seen[kustomization] {
				continue
			}
			seen[kustomization] = true
			a.addFaults(covered,
				slices.DeleteFunc(slices.Clone(a.faultsOfNames(kustomization)), func(fault *unit.Stop) bool {
					return fault.Missing == "" || !tree.Under(covered.Path, fault.Missing)
				}))
		}
	}
}

func (a *accountant) faultsOfNames(kustomization string) []*unit.Stop {
	faults, known := a.names[kustomization]
	if !known {
		faults = a.sides.Names(kustomization)
		a.names[kustomization] = faults
	}
	return faults
}

func (a *accountant) addFaults(covered *model.CoveredFile, faults []*unit.Stop) {
	for _, fault := range faults {
		if fault.Status == unit.StatusFailed {
			covered.Faults = append(covered.Faults, fault)
		} else {
			a.Failures = append(a.Failures, fault)
		}
	}
}

// whyStopped names one unit, an owner if there is one, and counts the others.
func whyStopped(stopped []discover.Use) string {
	owned := slices.IndexFunc(stopped, func(use discover.Use) bool { return use.After.Owner != nil })
	u := stopped[max(owned, 0)].After.Rendered()
	text := fmt.Sprintf("%s was skipped: %s %s", u.Name(), u.Stop.Sentence(), u.Stop.NextStep())
	if u.Status() != unit.StatusSkipped {
		// The unit's own entry has the fault.
		text = fmt.Sprintf("%s does not render. %s", u.Name(), u.Stop.NextStep())
	}
	if len(stopped) > 1 {
		text += fmt.Sprintf(" Further units that use it and did not render: %d.", len(stopped)-1)
	}
	return text
}

func nextStepAtBase(stop *unit.Stop) unit.Remedy {
	if stop.Status == unit.StatusFailed {
		return "Once this is merged, later changes are compared."
	}
	return stop.NextStep()
}
