package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/report"
)

// BenchmarkLocate reviews a change of 50 edits, five of them faults, with nothing cached. It reports the time
// that locating and proving take, as a share of the time that the rest of the review takes.
func BenchmarkLocate(b *testing.B) {
	p := newPlanter(b, locateBase(b))
	edits := p.fiveFaults(b)
	for _, fault := range edits[:5] {
		edits = p.withDecoys(edits, fault)
	}
	if len(edits) != 50 {
		b.Fatalf("the change has %d edits", len(edits))
	}
	var result *report.Report
	var locating, reviewing time.Duration
	for b.Loop() {
		var turn time.Time
		p.options.CacheDir = ""
		p.options.Progress = func(progress Progress) {
			if progress.Stage == "locate" && turn.IsZero() {
				turn = time.Now()
			}
		}
		start := time.Now()
		result, _ = p.review(b, edits...)
		reviewing, locating = reviewing+turn.Sub(start), locating+time.Since(turn)
	}
	b.ReportMetric(float64(len(result.Findings)), "findings")
	fixed := slices.DeleteFunc(result.Findings, func(f report.Finding) bool { return f.Fix == nil })
	b.ReportMetric(float64(len(fixed)), "fixes")
	b.ReportMetric(reviewing.Seconds()*1000/float64(b.N), "review-ms")
	b.ReportMetric(locating.Seconds()*1000/float64(b.N), "locate-ms")
	b.ReportMetric(float64(locating)/float64(reviewing), "locate/review")
}

// locateBase is the checkout, or else enough copies of the fixture's chart and overlay to take 50 edits.
func locateBase(b *testing.B) *Tree {
	base := plantingBase(b)
	if *plantIn != "" {
		return base
	}
	contents := map[string][]byte{}
	for _, name := range base.files.Paths() {
		for team := range 10 {
			if content, err := base.ReadFile(name); err == nil && !strings.HasPrefix(name, "argocd/") {
				contents[fmt.Sprintf("team%d/%s", team, name)] = content
			}
		}
	}
	return &Tree{files: tree.FromMap(contents)}
}

// fiveFaults picks faults from each kind of place in turn that give one finding each, in units of their own.
func (p *planter) fiveFaults(b *testing.B) []site {
	var picked []site
	var units []string
	places := slices.Sorted(maps.Keys(p.sites))
	for turn := 0; len(picked) < 5; turn++ {
		sites := p.sites[places[turn%len(places)]]
		if turn > 1000 {
			b.Fatal("there are no five faults to plant")
		}
		fault := sites[turn%len(sites)]
		if len(p.decoys(fault, 9)) < 9 {
			continue
		}
		alone, _ := p.review(b, fault)
		isTaken := func(id string) bool { return slices.Contains(units, id) }
		if len(alone.Findings) == 1 && !slices.ContainsFunc(alone.Findings[0].Units, isTaken) {
			picked, units = append(picked, fault), append(units, alone.Findings[0].Units...)
		}
	}
	return picked
}

// withDecoys adds nine harmless edits near a fault, on lines that have no edit yet.
func (p *planter) withDecoys(edits []site, fault site) []site {
	want := len(edits) + 9
	for _, decoy := range p.decoys(fault, 50) {
		if len(edits) < want && !slices.ContainsFunc(edits, decoy.sameLine) {
			edits = append(edits, decoy)
		}
	}
	return edits
}
