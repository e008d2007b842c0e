package review

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/git"
)

// changed replaces old line 10 with the new lines 10 and 11, and removes old line 30.
var changed = fileChange{
	git.ChangedFile{OldPath: "a", Path: "a"},
	git.Hunks{{Old: 10, OldEnd: 11, New: 10, NewEnd: 12}, {Old: 30, OldEnd: 31, New: 31, NewEnd: 31}},
}

func TestASuggestionIsOfferedWhereTheForgeCanCommitIt(t *testing.T) {
	for name, test := range map[string]struct {
		first, last    int
		gitHub, gitLab bool
	}{
		"added lines":           {10, 11, true, true},
		"context":               {12, 14, true, true},
		"past the context":      {12, 15, false, true},
		"across a removed line": {29, 32, false, true},
		"101 lines":             {10, 110, false, true},
		"102 lines":             {10, 111, false, false},
	} {
		for syntax, want := range map[vcs.SuggestionSyntax]bool{
			vcs.SuggestAnchored: test.gitHub, vcs.SuggestOffset: test.gitLab, vcs.SuggestNone: false,
		} {
			edit := report.Edit{StartLine: test.first, EndLine: test.last}
			at, got := changed.suggest(edit, vcs.Capabilities{Suggestions: syntax})
			if got != want || at.Anchor.First() != test.first || at.Anchor.Line != test.last {
				t.Errorf("%s in syntax %d: %t at %+v", name, syntax, got, at.Anchor)
			}
		}
	}
}

func TestACommentMarksWhatTheDiffShows(t *testing.T) {
	for name, test := range map[string]struct {
		side        report.Side
		first, last int
		want        vcs.Anchor
	}{
		"a short range":       {report.Head, 11, 12, vcs.Anchor{Path: "a", StartLine: 11, Line: 12, OldLine: 11}},
		"a whole object":      {report.Head, 1, 40, vcs.Anchor{Path: "a", Line: 10}},
		"partly in context":   {report.Head, 14, 20, vcs.Anchor{Path: "a", Line: 14, OldLine: 13}},
		"outside":             {report.Head, 20, 20, vcs.Anchor{}},
		"a removed line":      {report.Base, 28, 31, vcs.Anchor{Path: "a", Side: vcs.SideBase, Line: 30}},
		"a line that is kept": {report.Base, 29, 29, vcs.Anchor{}},
	} {
		got, ok := changed.mark(report.Location{Side: test.side, StartLine: test.first, EndLine: test.last})
		if got != test.want || ok != (got.Line > 0) {
			t.Errorf("%s: %+v, %t", name, got, ok)
		}
	}
}

func TestEditsJoinOnlyIntoTheWholeFix(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a"), []byte("1\n2\n3\n4\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	head, err := analysis.Folder(dir)
	if err != nil {
		t.Fatal(err)
	}
	first := report.Edit{Path: "a", StartLine: 1, EndLine: 1}
	last := report.Edit{Path: "a", StartLine: 4, EndLine: 4, Text: "4\n1\n"}
	f := report.Finding{
		Location: report.Location{Source: []string{"1"}},
		Fix:      &report.Fix{Edits: []report.Edit{last, first}},
	}
	want := report.Edit{Path: "a", StartLine: 1, EndLine: 4, Text: "2\n3\n4\n1\n"}
	if got, ok := singleEdit(f, head); !ok || got != want {
		t.Errorf("a move gives %+v, %t", got, ok)
	}
	if _, ok := singleEdit(report.Finding{Fix: f.Fix}, head); ok {
		t.Error("lines that could hold a secret were repeated")
	}
	f.Fix.Edits[0].Path = "b"
	if _, ok := singleEdit(f, head); ok {
		t.Error("a fix of two files became one suggestion")
	}
}
