package fix

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/report"
)

func TestLineEdits(t *testing.T) {
	const before = "a\nb\nc\nd\ne\nf\n"
	edit := func(first, last int, replaced, text string) report.Edit {
		return report.Edit{Path: "x", StartLine: first, EndLine: last, Replaced: replaced, Text: text}
	}
	for name, test := range map[string]struct {
		after string
		want  []report.Edit
	}{
		"an insertion takes the line above": {
			"a\nb\nnew\nc\nd\ne\nf\n",
			[]report.Edit{edit(2, 2, "b\n", "b\nnew\n")},
		},
		"one at the top takes the next line": {
			"new\n" + before,
			[]report.Edit{edit(1, 1, "a\n", "new\na\n")},
		},
		"two can share that line": {
			"up\na\ndown\nb\nc\nd\ne\nf\n",
			[]report.Edit{edit(1, 1, "a\n", "up\na\ndown\n")},
		},
		"a deletion has no text": {
			"a\nb\nc\nd\ne\n",
			[]report.Edit{edit(6, 6, "f\n", "")},
		},
		"near edits are one": {
			"A\nb\nC\nd\ne\nf\n",
			[]report.Edit{edit(1, 3, "a\nb\nc\n", "A\nb\nC\n")},
		},
		"far edits are two": {
			"A\nb\nc\nd\ne\nF\n",
			[]report.Edit{edit(1, 1, "a\n", "A\n"), edit(6, 6, "f\n", "F\n")},
		},
	} {
		if diff := cmp.Diff(test.want, lineEdits("x", before, test.after)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestALastLineWithNoEndingGetsOneBeforeAnInsertion(t *testing.T) {
	if got := lineEdits("x", "a", "a\nb\n"); len(got) != 1 || got[0].Text != "a\nb\n" || got[0].EndLine != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestDifferingWords(t *testing.T) {
	for _, test := range [][4]string{
		{"shop-db-credential", "shop-db-credentials", "credential", "credentials"},
		{"http://shop.svc:80", "https://shop.svc:80", "http", "https"},
		{"tcp", "TCP", "tcp", "TCP"},
	} {
		if old, replacement := differingWords(test[0], test[1]); old != test[2] || replacement != test[3] {
			t.Errorf("%q: got %q and %q", test, old, replacement)
		}
	}
}
