package fix

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/linediff"
	"github.com/leadline-bot/leadline/analysis/report"
)

// maxGap is how many untouched lines one edit can span. A forge applies one range with one click.
const maxGap = 3

// lineEdits returns the edits that turn one text of a file into another.
func lineEdits(name, before, after string) (edits []report.Edit) {
	old, lines := linediff.Split(before), linediff.Split(after)
	if len(old) == 0 {
		return nil
	}
	var hunks []linediff.Hunk
	for _, hunk := range linediff.Diff(old, lines) {
		// An edit replaces at least one line, so an insertion takes in its neighbour.
		switch {
		case hunk.Before.Len() > 0:
		case hunk.Before.Start > 0:
			hunk.Before.Start, hunk.After.Start = hunk.Before.Start-1, hunk.After.Start-1
		default:
			hunk.Before.End, hunk.After.End = hunk.Before.End+1, hunk.After.End+1
		}
		if last := len(hunks) - 1; last >= 0 && hunk.Before.Start-hunks[last].Before.End <= maxGap {
			hunks[last].Before.End, hunks[last].After.End = hunk.Before.End, hunk.After.End
		} else {
			hunks = append(hunks, hunk)
		}
	}
	for _, hunk := range hunks {
		edits = append(edits, report.Edit{
			Path: name, StartLine: hunk.Before.Start + 1, EndLine: hunk.Before.End,
			Text:     strings.Join(lines[hunk.After.Start:hunk.After.End], ""),
			Replaced: strings.Join(old[hunk.Before.Start:hunk.Before.End], ""),
		})
	}
	return edits
}
