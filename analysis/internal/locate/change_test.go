package locate

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

func changeOf(before, after string) *change {
	holding := func(text string) *tree.Tree { return tree.FromMap(map[string][]byte{"a": []byte(text)}) }
	return newChange(holding(before), holding(after), []string{"a"})
}

// The search takes it for granted that undoing all the lines of a hunk undoes the hunk.
func TestUndoingEveryPartGivesBase(t *testing.T) {
	line := rapid.SampledFrom([]string{"a:\n", "  b: 1\n", "  b: 2\n", "  c:\n", "  - d\n", "e: 1\n", "e: 2\n", "\n"})
	lines := rapid.SliceOfN(line, 1, 12)
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Join(lines.Draw(t, "before"), "")
		c := changeOf(before, strings.Join(lines.Draw(t, "after"), ""))
		var parts []diffPart
		for _, hunk := range c.hunks("a") {
			if rapid.Bool().Draw(t, "whole") {
				parts = append(parts, hunk)
			} else {
				parts = append(parts, c.split(hunk)...)
			}
		}
		got, err := c.without(rapid.Permutation(parts).Draw(t, "order")).ReadFile("a")
		if string(got) != before || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, before)
		}
	})
}

func TestAHunkIsCutIntoAlteredLinesAndThenAddedOnesFromTheBottom(t *testing.T) {
	c := changeOf("size: 1\nold: x\n", "probe:\n  port: 80\n  path: /\nsize: 2\n")
	var got []string
	for _, part := range c.split(c.hunks("a")[0]) {
		got = append(got, strings.Join(c.text(part), ""))
	}
	want := []string{"size: 1\nsize: 2\n", "  path: /\n", "probe:\n  port: 80\n", "old: x\n"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
