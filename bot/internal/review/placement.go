package review

import (
	"context"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs"
)

// shortRange is the most lines that a comment marks, or that a suggestion repeats unchanged.
// A forge shows a comment beneath its last line, which must be in sight of the first.
const shortRange = 10

// Placement is where a finding's comment goes.
type Placement struct {
	Anchor vcs.Anchor
	// Suggestion is a block that commits the whole fix, in a comment at Anchor and nowhere else.
	Suggestion string
}

// place returns, by fingerprint, where the findings that lie in the diff get their comments.
func (r Reviewer) place(
	ctx context.Context, findings []report.Finding, diff *changes, head *analysis.Tree,
) (map[string]Placement, error) {
	placements := map[string]Placement{}
	for _, f := range findings {
		if edit, ok := singleEdit(f, head); ok {
			change, _, err := diff.file(ctx, edit.Path, report.Head)
			if err != nil {
				return nil, err
			}
			if placement, ok := change.suggest(edit, r.Forge); ok {
				placements[f.Fingerprint] = placement
				continue
			}
		}
		change, _, err := diff.file(ctx, f.Location.Path, f.Location.Side)
		if err != nil {
			return nil, err
		}
		if anchor, ok := change.mark(f.Location); ok {
			placements[f.Fingerprint] = Placement{Anchor: anchor}
		}
	}
	return placements, nil
}

// singleEdit joins a fix's edits into one, if they lie close together. Half a fix is never suggested.
func singleEdit(f report.Finding, head *analysis.Tree) (report.Edit, bool) {
	if f.Fix == nil || len(f.Fix.Edits) == 0 {
		return report.Edit{}, false
	}
	edits := slices.SortedFunc(slices.Values(f.Fix.Edits), func(a, b report.Edit) int {
		return a.StartLine - b.StartLine
	})
	joined := edits[0]
	for _, next := range edits[1:] {
		gap := next.StartLine - 1 - joined.EndLine
		// Joining repeats the lines between. They could hold a secret if the location has no source.
		if next.Path != joined.Path || gap > shortRange || (gap > 0 && len(f.Location.Source) == 0) {
			return report.Edit{}, false
		}
		content, err := head.ReadFile(next.Path)
		lines := slices.Collect(strings.Lines(string(content)))
		if err != nil || gap < 0 || next.StartLine-1 > len(lines) {
			return report.Edit{}, false
		}
		joined.Text += strings.Join(lines[joined.EndLine:next.StartLine-1], "") + next.Text
		joined.EndLine = next.EndLine
	}
	return joined, joined.StartLine <= joined.EndLine
}

func (c fileChange) suggest(edit report.Edit, forge vcs.Capabilities) (Placement, bool) {
	first, last := edit.StartLine, edit.EndLine
	committable := c.Shows(first, last) && !c.RemovesWithin(first, last)
	if forge.Suggestions == vcs.SuggestOffset {
		// GitLab takes a comment on any line of a changed file, unless that was renamed.
		committable = c.Shows(last, last) || (len(c.Hunks) > 0 && c.OldPath == c.Path)
	}
	anchor := c.anchor(first, last)
	block, ok := forge.SuggestionBlock(anchor, edit.Text)
	return Placement{Anchor: anchor, Suggestion: block}, ok && committable
}

// mark picks the lines of a location that the diff shows: all of a short one, or else its first changed line.
func (c fileChange) mark(l report.Location) (vcs.Anchor, bool) {
	if l.StartLine == 0 {
		return vcs.Anchor{}, false
	}
	hunks := c.Hunks
	if l.Side == report.Base {
		hunks = hunks.Reversed()
	} else if l.EndLine-l.StartLine < shortRange && c.Shows(l.StartLine, l.EndLine) {
		return c.anchor(l.StartLine, l.EndLine), true
	}
	for line := l.StartLine; line <= l.EndLine; line++ {
		if hunks.OldLine(line) == 0 {
			anchor := c.anchor(line, line)
			if l.Side == report.Base {
				anchor.Side, anchor.OldLine = vcs.SideBase, 0
			}
			return anchor, true
		}
	}
	for line := l.StartLine; line <= l.EndLine && l.Side != report.Base; line++ {
		if c.Shows(line, line) {
			return c.anchor(line, line), true
		}
	}
	return vcs.Anchor{}, false
}

func (c fileChange) anchor(first, last int) vcs.Anchor {
	anchor := vcs.Anchor{Path: c.Path, Line: last, OldLine: c.OldLine(last)}
	if first != last {
		anchor.StartLine = first
	}
	if c.OldPath != c.Path {
		anchor.OldPath = c.OldPath
	}
	return anchor
}
