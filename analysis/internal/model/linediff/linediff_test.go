package linediff

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestHunksTurnBeforeIntoAfter(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f", "g", ""}), 0, 30)
	rapid.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), lines.Draw(t, "after")
		var rebuilt []string
		done := 0
		for _, hunk := range Diff(before, after) {
			rebuilt = append(rebuilt, before[done:hunk.Before.Start]...)
			if len(rebuilt) != hunk.After.Start {
				t.Fatalf("%+v starts at %d of the new text", hunk, len(rebuilt))
			}
			rebuilt, done = append(rebuilt, after[hunk.After.Start:hunk.After.End]...), hunk.Before.End
		}
		if rebuilt = append(rebuilt, before[done:]...); !slices.Equal(rebuilt, after) {
			t.Fatalf("got %q", rebuilt)
		}
	})
}

func TestManyEditsStayApart(t *testing.T) {
	var before, after []string
	for i := range 1000 {
		before = append(before, fmt.Sprintf("key%d:\n", i), "  size: 1\n")
		after = append(after, fmt.Sprintf("key%d:\r\n", i), "  size: 2\r\n")
	}
	hunks := Diff(before, after)
	if len(hunks) != 1000 || hunks[999] != (Hunk{Span{1999, 2000}, Span{1999, 2000}}) {
		t.Errorf("got %d hunks, the last %+v", len(hunks), hunks[len(hunks)-1])
	}
}
