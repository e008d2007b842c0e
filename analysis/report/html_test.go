package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// rowText gives a row as "before | after", with brackets around marked words.
func rowText(row diffRow) string {
	if row.Folded > 0 {
		return fmt.Sprintf("%d folded: %s", row.Folded, row.Within)
	}
	return strings.Join(each([]diffLine{row.Before, row.After}, func(line diffLine) string {
		return strings.Join(each(line.Spans, func(s span) string {
			if s.Marked {
				return "[" + s.Text + "]"
			}
			return s.Text
		}), "")
	}), " | ")
}

func TestSideBySide(t *testing.T) {
	neverPulls := strings.Replace(deploymentBefore, "IfNotPresent", "Never", 1)
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"a line faces its key": {"b: 1\n", "a: 0\nb: 2\n", []string{" | a: 0", "b: [1] | b: [2]"}},
		"a renamed key":        {"größe: 1 m\r\n", "size: 1 m\r\n", []string{"[größe]: 1 m | [size]: 1 m"}},
		"one line is not folded": {
			"a\nb\nc\nd\ne\n", "a\nb\nc\nd\n",
			[]string{"a | a", "b | b", "c | c", "d | d", "e | "},
		},
		"a fold says where it ends": {deploymentBefore, neverPulls, []string{
			"9 folded: spec › template › spec › containers › args",
			"        - serve |         - serve",
			"        - --quiet |         - --quiet",
			"        image: registry.example.com/shop:1.4.2 |         image: registry.example.com/shop:1.4.2",
			"        imagePullPolicy: [IfNotPresent] |         imagePullPolicy: [Never]",
		}},
	} {
		if diff := cmp.Diff(c.want, each(foldUnchanged(sideBySide(c.before, c.after, 1)), rowText)); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

func TestADiffAccountsForEveryLine(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a: 1", "a: 2 é", "b: 1", "  - c", "", "d"}), 0, 30)
	rapid.Check(t, func(t *rapid.T) {
		sides := [2][]string{lines.Draw(t, "before"), lines.Draw(t, "after")}
		text := func(lines []string) string {
			return strings.Join(each(lines, func(line string) string { return line + "\n" }), "")
		}
		var seen [2]int
		for _, row := range foldUnchanged(sideBySide(text(sides[0]), text(sides[1]), 1)) {
			if !slices.Equal(sides[0][seen[0]:seen[0]+row.Folded], sides[1][seen[1]:seen[1]+row.Folded]) {
				t.Fatalf("a fold after the lines %v hides a change", seen)
			}
			for side, line := range []diffLine{row.Before, row.After} {
				seen[side] += row.Folded
				if line.Number == 0 {
					continue
				}
				seen[side]++
				if line.Number != seen[side] || line.text() != sides[side][line.Number-1] {
					t.Fatalf("line %d shows as %+v", seen[side], line)
				}
			}
			if !row.Before.Changed && !row.After.Changed && row.Before.text() != row.After.text() {
				t.Fatalf("%s shows as unchanged", rowText(row))
			}
		}
		if seen != [2]int{len(sides[0]), len(sides[1])} {
			t.Fatalf("the diff ends at the lines %v", seen)
		}
	})
}

func largeReport() *Report {
	r := &Report{Verdict: Pass}
	for i := range 2000 {
		r.Changes = append(r.Changes, Change{
			Cluster: fmt.Sprint("cluster-", i/500), Unit: fmt.Sprint("unit-", i/10), Action: Modified,
			Object: ObjectRef{Kind: "Deployment", Name: fmt.Sprint("shop-", i)},
			Before: deploymentBefore, After: deploymentAfter,
		})
	}
	return r
}

func TestALargePageOpensFewDiffsAndThoseWithAFindingFirst(t *testing.T) {
	r := largeReport()
	r.Findings = []Finding{{Object: &r.Changes[1999].Object, Units: []string{"unit-199"}}}
	var page strings.Builder
	must(t, WriteHTML(&page, r))
	for part, want := range map[string]bool{
		`id="object-1" open`: true, `id="object-1000">`: true, `id="object-1000" open`: false,
		`id="object-2000" open`: true, `href="#object-2000"`: true,
	} {
		if strings.Contains(page.String(), part) != want {
			t.Errorf("that the page has %s should be %v", part, want)
		}
	}
}

func BenchmarkWriteLargePage(b *testing.B) {
	r := largeReport()
	for b.Loop() {
		must(b, WriteHTML(io.Discard, r))
	}
}
