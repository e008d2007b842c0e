package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/linediff"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/report"
)

// target is what a message calls the target branch.
func (r *run) target() string {
	if r.Policy.Branch == "" {
		return "the target"
	}
	return "`" + r.Policy.Branch + "`"
}

// addMerged puts a finding of the merge into the report, in the lines of the branch.
func (r *run) addMerged(result *report.Report, f report.Finding, merge *judged, change Change) {
	f.OfMerge = true
	f.Message = fmt.Sprintf("Once this is merged into %s, which has moved on: %s", r.target(), f.Message)
	places := append([]report.Location{f.Location}, f.Related...)
	for i, at := range places {
		if at.Side == report.Base {
			places[i] = translate(at, merge.base.Tree(), change.Base)
		} else {
			places[i] = translate(at, merge.head.Tree(), change.Head)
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
	own.Members = sortedSet(own.Members, f.Members)
	if f.Severity.Rank() > own.Severity.Rank() {
		own.Severity = f.Severity
	}
}

// translate gives a location of one tree in the lines of another.
// Of lines that the other lacks, only the file is named.
func translate(at report.Location, from, to *tree.Tree) report.Location {
	if from.Submodule(at.Path) != "" {
		return at
	}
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
	units, _ := r.reachedUnits(merge.comparison)
	for _, u := range units {
		i := slices.IndexFunc(result.Units, func(own report.Unit) bool { return own.ID == u.ID })
		if u.Status == report.StatusRendered || (i >= 0 && result.Units[i].Status == u.Status) {
			continue
		}
		if u.Reason = prefix + u.Reason; i < 0 {
			result.Units = append(result.Units, u)
		} else if result.Units[i].Status == report.StatusRendered || u.Status == report.StatusError {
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
			result.Coverage[i].Status = report.CoverageStatus(file.Status)
			result.Coverage[i].Reason = fmt.Sprintf("With the newest %s: %s", r.target(), file.Reason)
		case file.Status == model.CoverageChecked:
			result.Coverage[i] = describeCoverage(file)
		}
	}
}
