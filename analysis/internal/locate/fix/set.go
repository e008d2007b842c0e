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
		} else if !sameEdit(s.edits[i], edit) {
			return false
		}
	}
	s.edits = append(s.edits, added...)
	return true
}

func sameEdit(a, b report.Edit) bool {
	return a.StartLine == b.StartLine && a.EndLine == b.EndLine && a.Text == b.Text
}

// Apply returns the new content of each file that the set edits.
func (s *Set) Apply(head *tree.Tree) (map[string][]byte, error) {
	// Each file is edited from the bottom up, so that the line numbers of the edits to come still hold.
	slices.SortFunc(s.edits, func(a, b report.Edit) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), b.StartLine-a.StartLine)
	})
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
		inFile := 1 <= edit.StartLine && edit.StartLine <= edit.EndLine && edit.EndLine <= len(lines)
		if !inFile || (edit.Replaced != "" && edit.Replaced != strings.Join(lines[edit.StartLine-1:edit.EndLine], "")) {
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
