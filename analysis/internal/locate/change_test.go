package locate

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

func changeOf(before, after string) *change {
	return newChange(tree.FromMap(map[string][]byte{"a": []byte(before)}), tree.FromMap(map[string][]byte{"a": []byte(after)}), []string{"a"})
}

// The search takes it for granted that undoing all the parts of a piece undoes the piece.
func TestUndoingEveryPartGivesBase(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a:\n", "  b: 1\n", "  b: 2\n", "  c:\n", "  - d\n", "e: 1\n", "e: 2\n", "\n"}), 1, 12)
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Join(lines.Draw(t, "before"), "")
		c := changeOf(before, strings.Join(lines.Draw(t, "after"), ""))
		var pieces []piece
		for _, hunk := range c.hunks("a") {
			if rapid.Bool().Draw(t, "whole") {
				pieces = append(pieces, hunk)
			} else {
				pieces = append(pieces, c.parts(hunk)...)
			}
		}
		if got, err := c.without(rapid.Permutation(pieces).Draw(t, "order")).ReadFile("a"); string(got) != before || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, before)
		}
	})
}

func TestAHunkIsCutIntoAlteredLinesAndThenAddedOnesFromTheBottom(t *testing.T) {
	c := changeOf("size: 1\nold: x\n", "probe:\n  port: 80\n  path: /\nsize: 2\n")
	var got []string
	for _, part := range c.parts(c.hunks("a")[0]) {
		got = append(got, strings.Join(c.text(part), ""))
	}
	if want := []string{"size: 1\nsize: 2\n", "  path: /\n", "probe:\n  port: 80\n", "old: x\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
