package judge

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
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
	Base, Head discover.Revision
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

// Gaps lists, in order, the files that were not checked in full.
func (c Coverage) Gaps() (paths []string) {
	for _, file := range c.Files {
		if file.Status.Gap() {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// accounting works out the coverage of one change.
type accounting struct {
	Change
	Coverage
	sides alone.Sides
	// names holds the faults of each kustomization that was checked.
	names map[string][]*unit.Stop
}

// Account starts from the changed paths, and says for each who read it. What no render reached it judges alone.
func Account(change Change) Coverage {
	a := &accounting{
		Change: change, sides: alone.Sides{Base: change.Base, Head: change.Head}, names: map[string][]*unit.Stop{},
	}
	uses := discover.Uses(change.Pairs, change.Paths)
	for _, pair := range change.Pairs {
		for _, file := range pair.UpgradeFiles() {
			// A unit that reads the file has its use already, which counts for more.
			if !slices.ContainsFunc(uses[file], func(use discover.Use) bool { return use.Pair == pair }) {
				uses[file] = append(uses[file], discover.Use{Pair: pair, Defines: true})
			}
		}
	}
	caveats := a.caveats()
	for _, file := range change.Paths {
		if !change.OnlyUsed || len(uses[file]) > 0 {
			a.Files = append(a.Files, caveats.cover(file, uses[file]))
		}
	}
	return a.Coverage
}

func (a *accounting) account(file string, uses []discover.Use) model.CoveredFile {
	r := a.readersOf(file, uses)
	covered := model.CoveredFile{Path: file, Status: model.CoveragePartial}
	// That a generator's pattern matches its folder is not enough to call a file deployed.
	if !r.judged && !slices.ContainsFunc(r.stopped, deploys) {
		guess := a.guessAt(file)
		if covered.Reason = guess.Reason; guess.Reason == "" {
			covered.Status = model.CoverageUnrelated
			a.coverRego(&covered)
		} else {
			a.judgeAlone(&covered, guess, nil)
			a.checkStillNamed(&covered, alone.ComponentAbove(a.Head.Tree(), file))
		}
		return covered
	}
	switch {
	case len(r.stopped) > 0:
		covered.Reason = whyStopped(r.stopped)
		for _, use := range r.stopped {
			covered.Stopped = append(covered.Stopped, use.Rendered())
		}
		if !r.judged {
			isValues := slices.ContainsFunc(r.stopped, func(use discover.Use) bool { return use.Role == scan.Values })
			a.judgeAlone(&covered, alone.Guess{Values: isValues}, r.stopped)
		}
		a.checkNamesOfRemoved(&covered, r.stopped)
	case len(r.uncompared) > 0:
		before := r.uncompared[0].Before.Rendered()
		covered.Reason = fmt.Sprintf("%s did not render at base, so what changes in it is not known: %s %s",
			before.Name(), before.Stop.Sentence(), nextStepAtBase(before.Stop))
	case len(r.assumed) > 0:
		use := r.assumed[0]
		covered.Reason = fmt.Sprintf("%s was rendered with a stand-in: %s",
			use.Either().Name(), use.StandIn.Sentences())
	default:
		covered.Status = model.CoverageChecked
	}
	return covered
}

// deploys is false for a file that only lies under a folder which a skipped generator's pattern matches.
func deploys(use discover.Use) bool { return !use.After.Generator || use.Role != scan.Nearby }

func (a *accounting) guessAt(file string) alone.Guess {
	if a.Config.Ignores(file) || a.isSnapshot(file) {
		return alone.Guess{}
	}
	base, head := a.Base.Tree(), a.Head.Tree()
	if head.Stat(file) == tree.File {
		// A file that the change breaks can lose the signs that it is deployed.
		if guess := alone.GuessAt(head, file); guess.Reason != "" || base.Stat(file) != tree.File {
			return guess
		}
	}
	if guess := alone.GuessAt(base, file); !guess.Orphan || head.Stat(file) == tree.File {
		return guess
	}
	return alone.Guess{}
}

// judgeAlone gives a file its faults and its status. The objects go to the units that would have held them.
func (a *accounting) judgeAlone(covered *model.CoveredFile, guess alone.Guess, stopped []discover.Use) {
	file := covered.Path
	faults := a.sides.Syntax(file, guess.Values)
	namesOthers := slices.Contains(kustomize.FileNames, path.Base(file))
	if len(faults) == 0 && namesOthers && a.Head.Tree().Stat(file) == tree.File {
		faults = a.faultsOfNames(file)
	}
	a.addFaults(covered, faults)

	whole := slices.ContainsFunc(stopped, func(use discover.Use) bool { return use.Role == scan.Resource })
	var before, after []*object.Object
	// The objects of a file that nothing lists reach no cluster, so their faults do not matter.
	if !guess.Values && !guess.Orphan {
		before, after = a.sides.Objects(file, !whole)
	}
	// Loading a chart checks its Chart.yaml, and the dependencies that lie in the repository.
	loaded := path.Base(file) == "Chart.yaml" && slices.ContainsFunc(stopped, func(use discover.Use) bool {
		return use.Read
	})
	unaltered := guess.Values && len(stopped) > 0 && a.sides.SameValues(file)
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
		a.Before, a.After = a.placed(a.Before, before, holders[key]), a.placed(a.After, after, holders[key])
	}
}

func (a *accounting) placed(all, objects []*object.Object, holder *unit.Unit) []*object.Object {
	for _, o := range objects {
		all = append(all, o.PlacedWith(a.Head.Catalog(), holder.ID, holder.Cluster, holder.Namespace))
	}
	return all
}

// checkNamesOfRemoved finds the kustomizations that still name a removed file, in units that stop before they
// see that.
func (a *accounting) checkNamesOfRemoved(covered *model.CoveredFile, stopped []discover.Use) {
	if a.Head.Tree().Stat(covered.Path) != tree.Missing {
		return
	}
	seen := map[string]bool{}
	for _, use := range stopped {
		for _, kustomization := range use.After.Kustomizations() {
			if !seen[kustomization] {
				seen[kustomization] = true
				a.checkStillNamed(covered, kustomization)
			}
		}
	}
}

// checkStillNamed faults a file that is removed while a kustomization, which can be "", names it.
func (a *accounting) checkStillNamed(covered *model.CoveredFile, kustomization string) {
	if kustomization == "" || a.Head.Tree().Stat(covered.Path) != tree.Missing {
		return
	}
	aboutOtherFile := func(fault *unit.Stop) bool {
		return fault.Missing == "" || !tree.Under(covered.Path, fault.Missing)
	}
	a.addFaults(covered, slices.DeleteFunc(slices.Clone(a.faultsOfNames(kustomization)), aboutOtherFile))
}

func (a *accounting) faultsOfNames(kustomization string) []*unit.Stop {
	faults, known := a.names[kustomization]
	if !known {
		faults = a.sides.Names(kustomization)
		a.names[kustomization] = faults
	}
	return faults
}

func (a *accounting) addFaults(covered *model.CoveredFile, faults []*unit.Stop) {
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
