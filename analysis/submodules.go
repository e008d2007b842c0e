package analysis

import (
	"context"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/review"
	"github.com/leadline-bot/leadline/analysis/report"
)

// withSubmodules lets every tree of a change read into its submodules.
func (e *engine) withSubmodules(ctx context.Context, change review.Change) review.Change {
	base := change.Base
	change.Base = e.fetcher.WithSubmodules(ctx, base, nil)
	change.Head = e.fetcher.WithSubmodules(ctx, change.Head, base)
	if moved := change.Moved; moved != nil && moved.Merge != nil {
		change.Moved = &review.Moved{
			Target: e.fetcher.WithSubmodules(ctx, moved.Target, nil),
			Merge:  e.fetcher.WithSubmodules(ctx, moved.Merge, moved.Target),
		}
	}
	return change
}

// pointAtSubmodules moves each finding that lies in a submodule to the submodule's own path, since the repository
// has no such file for a thread or a link. The message keeps the place.
func pointAtSubmodules(findings []report.Finding, change review.Change) {
	for i := range findings {
		f := &findings[i]
		submoduleOf := func(at report.Location) string {
			if dir := treeOf(change, f.OfMerge, at.Side).Submodule(at.Path); dir != at.Path {
				return dir
			}
			return ""
		}
		f.Related = slices.DeleteFunc(f.Related, func(at report.Location) bool { return submoduleOf(at) != "" })
		dir := submoduleOf(f.Location)
		if dir == "" {
			continue
		}
		place, side := f.Location.Path[len(dir)+1:], f.Location.Side
		if f.Location.StartLine > 0 {
			place = fmt.Sprintf("%s:%d", place, f.Location.StartLine)
		}
		if side == report.Base {
			f.Message += fmt.Sprintf(" The cause is what the submodule `%s` had at `%s`.", dir, place)
		} else {
			f.Message += fmt.Sprintf(" The cause is in the submodule `%s`, at `%s`.", dir, place)
		}
		if change.Head.Submodule(dir) == dir {
			side = report.Head
		}
		f.Location = report.Location{Path: dir, Side: side, StartLine: 1, EndLine: 1}
	}
}

// treeOf returns the tree that a finding's location was found in.
func treeOf(change review.Change, ofMerge bool, side report.Side) *tree.Tree {
	switch {
	case ofMerge && side == report.Base:
		return change.Moved.Target
	case ofMerge:
		return change.Moved.Merge
	case side == report.Base:
		return change.Base
	}
	return change.Head
}
