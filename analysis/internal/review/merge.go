package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/linediff"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/report"
)

// Moved is a target that has moved on since the merge base.
type Moved struct {
	Target *tree.Tree
	// Merge is head merged into Target. It is nil if the two conflict, or if Failure says why there is none.
	Merge   *tree.Tree
	Failure error
}

// reviewMerge judges the problems that head has only together with what the target gained meanwhile.
func (r *run) reviewMerge(ctx context.Context, change Change, own *judged) ([]*judged, error) {
	moved := change.Moved
	if moved == nil || moved.Merge == nil || len(own.files) == 0 {
		return nil, nil
	}
	known := gravest{}
	known.add(own.located.Problems...)
	merge, err := r.discover(ctx, moved.Target, moved.Merge)
	if err != nil {
		return nil, fmt.Errorf("with the target as it is now: %w", err)
	}
	var all []*judged
	if len(merge.changes) > 0 {
		if all, err = r.reviewSinceBase(ctx, change, known); err != nil {
			return nil, fmt.Errorf("with the target as it is now: %w", err)
		}
	}
	checked := merge.check(ctx, merge.comparison, nil)
	checked.found = slices.DeleteFunc(checked.found, known.has)
	all = append(all, merge.judge(ctx, checked, r.Graph.Limits.Trials))
	for _, one := range all {
		// A fix would be proved on the merge, whose lines are not the branch's.
		one.findings = one.located.Findings(false)
	}
	return all, nil
}

// reviewSinceBase finds what only a comparison with the merge base shows, such as a new reference to
// something that the target has removed. It adds that to known.
func (r *run) reviewSinceBase(ctx context.Context, change Change, known gravest) ([]*judged, error) {
	only := []string{}
	for rule := range rules.Each(r.Families) {
		if rule.SinceBase {
			only = append(only, rule.ID)
		}
	}
	together, err := r.discover(ctx, change.Base, change.Moved.Merge)
	if err != nil {
		return nil, err
	}
	checked := together.check(ctx, together.comparison, only)
	if checked.found = slices.DeleteFunc(checked.found, known.has); len(checked.found) == 0 {
		return nil, nil
	}
	target, err := r.discover(ctx, change.Base, change.Moved.Target)
	if err != nil {
		return nil, err
	}
	targetsOwn := gravest{}
	for _, found := range target.check(ctx, target.comparison, only).found {
		targetsOwn.add(&found)
	}
	checked.found = slices.DeleteFunc(checked.found, targetsOwn.has)
	// Without trials a problem stays where it is written, and is not laid to the target's own commits.
	lost := together.judge(ctx, checked, 0)
	known.add(lost.located.Problems...)
	return []*judged{lost}, nil
}

// gravest holds the highest rank of severity that each member was found with.
type gravest map[string]int

func (g gravest) add(problems ...*model.Found) {
	for _, found := range problems {
		if !found.Unproven {
			g[found.Member] = max(g[found.Member], found.Severity.Rank())
		}
	}
}

func (g gravest) has(found model.Found) bool { return g[found.Member] >= found.Severity.Rank() }

// target is what a message calls the target branch.
func (r *run) target() string {
	if r.policy.Branch == "" {
		return "the target"
	}
	return "`" + r.policy.Branch + "`"
}

// addMerged puts a finding of the merge into the report, in the lines of the branch.
func (r *run) addMerged(result *report.Report, f report.Finding, merge *judged, change Change) {
	f.Message = fmt.Sprintf("Once this is merged into %s, which has moved on: %s", r.target(), f.Message)
	places := append([]report.Location{f.Location}, f.Related...)
	for i, at := range places {
		if at.Side == model.Base {
			places[i] = carried(at, merge.base.Tree(), change.Base)
		} else {
			places[i] = carried(at, merge.head.Tree(), change.Head)
		}
	}
	f.Location, f.Related = places[0], places[1:]
	i := slices.IndexFunc(result.Findings, func(own report.Finding) bool { return own.Fingerprint == f.Fingerprint })
	if i < 0 {
		result.Findings = append(result.Findings, f)
		return
	}
	// The same cause reaches further, or does more harm, than on the branch alone.
	own := &result.Findings[i]
	own.Message, own.Blocking = own.Message+" "+f.Message, own.Blocking || f.Blocking
	own.Units, own.Clusters = sortedSet(own.Units, f.Units), sortedSet(own.Clusters, f.Clusters)
	if own.Members = sortedSet(own.Members, f.Members); f.Severity.Rank() > own.Severity.Rank() {
		own.Severity = f.Severity
	}
}

// carried gives a location of one tree in the lines of another. Of lines that the other lacks, only the file is named.
func carried(at report.Location, from, to *tree.Tree) report.Location {
	written := linediff.Split(string(tree.Text(from.Content(at.Path))))
	if to.Stat(at.Path) != tree.File {
		at.Path = tree.Renamed(at.Path, from, to, to.Paths())
	}
	shift := 0
	for _, hunk := range linediff.Diff(linediff.Split(string(tree.Text(to.Content(at.Path)))), written) {
		switch {
		case hunk.After.End < at.StartLine:
			shift += hunk.Before.Len() - hunk.After.Len()
		case hunk.After.Holds(at.StartLine):
			at.StartLine, at.EndLine, at.Source = 0, 0, nil
			return at
		case hunk.After.Start < at.EndLine:
			at.EndLine, at.Source = at.StartLine, nil
		}
	}
	at.StartLine, at.EndLine = at.StartLine+shift, at.EndLine+shift
	return at
}

// addUnmerged says what the merge could not show: the units that do not render only there, and their files.
func (r *run) addUnmerged(result *report.Report, merge *judged) {
	prefix := fmt.Sprintf("together with the newest %s: ", r.target())
	units, _ := merge.reachedUnits()
	for _, u := range units {
		i := slices.IndexFunc(result.Units, func(own report.Unit) bool { return own.ID == u.ID })
		if u.Status == unit.StatusRendered || i >= 0 && result.Units[i].Status == u.Status {
			continue
		}
		if u.Reason = prefix + u.Reason; i < 0 {
			result.Units = append(result.Units, u)
		} else if result.Units[i].Status == unit.StatusRendered || u.Status == unit.StatusError {
			result.Units[i] = u
		}
	}
	for _, file := range merge.coverage.Files {
		i, found := slices.BinarySearchFunc(result.Coverage, file.Path, func(own report.Coverage, name string) int {
			return cmp.Compare(own.Path, name)
		})
		switch {
		case !found || result.Coverage[i].Gap():
		case file.Status.Gap():
			result.Coverage[i].Status = file.Status
			result.Coverage[i].Reason = fmt.Sprintf("With the newest %s: %s", r.target(), file.Reason)
		case file.Status == model.CoverageChecked:
			result.Coverage[i] = describeCoverage(file)
		}
	}
}
