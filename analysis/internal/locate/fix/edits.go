package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/linediff"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/report"
)

// maxGap is how many untouched lines one edit can span. A forge applies one range with one click.
const maxGap = 3

// lineEdits returns the edits that turn one text of a file into another.
func lineEdits(name, before, after string) []report.Edit {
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
	var edits []report.Edit
	for _, hunk := range hunks {
		edits = append(edits, report.Edit{
			Path: name, StartLine: hunk.Before.Start + 1, EndLine: hunk.Before.End,
			Text:     strings.Join(lines[hunk.After.Start:hunk.After.End], ""),
			Replaced: strings.Join(old[hunk.Before.Start:hunk.Before.End], ""),
		})
	}
	return edits
}

// Set gathers the edits of several fixes. Its zero value is empty.
type Set struct{ edits []report.Edit }

// Add takes all the edits of a fix, or none if one overlaps a different edit that the set has.
func (s *Set) Add(edits []report.Edit) bool {
	var added []report.Edit
	for _, edit := range edits {
		i := slices.IndexFunc(s.edits, func(other report.Edit) bool {
			return other.Path == edit.Path && other.StartLine <= edit.EndLine && edit.StartLine <= other.EndLine
		})
		if i < 0 {
			added = append(added, edit)
		} else if other := s.edits[i]; other.StartLine != edit.StartLine || other.EndLine != edit.EndLine || other.Text != edit.Text {
			return false
		}
	}
	s.edits = append(s.edits, added...)
	return true
}

// Apply returns the new content of each file that the set edits.
func (s *Set) Apply(head *tree.Tree) (map[string][]byte, error) {
	slices.SortFunc(s.edits, func(a, b report.Edit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), b.StartLine-a.StartLine) })
	texts := map[string][]string{}
	for _, edit := range s.edits {
		lines, read := texts[edit.Path]
		if !read {
			content, err := head.ReadFile(edit.Path)
			if err != nil {
				return nil, err
			}
			lines = linediff.Split(string(content))
		}
		if edit.StartLine < 1 || edit.EndLine < edit.StartLine || edit.EndLine > len(lines) ||
			edit.Replaced != "" && edit.Replaced != strings.Join(lines[edit.StartLine-1:edit.EndLine], "") {
			return nil, fmt.Errorf("%s:%d is not as it was when the fix was made", edit.Path, edit.StartLine)
		}
		texts[edit.Path] = slices.Replace(lines, edit.StartLine-1, edit.EndLine, edit.Text)
	}
	files := make(map[string][]byte, len(texts))
	for name, lines := range texts {
		files[name] = []byte(strings.Join(lines, ""))
	}
	return files, nil
}
