package locate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/report"
)

// maxRelated bounds the further locations of a finding.
const maxRelated = 10

// findingBuilder writes the finding for a group of problems.
type findingBuilder struct{ *revisions }

func (b findingBuilder) build(g *group) report.Finding {
	lead := g.lead()
	f := report.Finding{
		Rule:        lead.Rule,
		Severity:    report.Severity(lead.Severity),
		Message:     g.message(),
		Object:      (*report.ObjectRef)(lead.On),
		Field:       lead.At.Field.String(),
		Location:    b.location(lead.Cause),
		Related:     b.related(g),
		Trail:       b.stepsToObject(lead),
		Fingerprint: lead.FindingFingerprint(b.placeName(lead.Cause)),
	}
	if f.Object != nil && lead.At.Object == nil {
		// The subject is a values key, and the object is the owner that holds those values.
		f.Field = lead.At.Layer.Field.Join(lead.At.Field...).String()
	}
	for _, p := range g.problems {
		f.Blocking = f.Blocking || p.Blocking
		f.Units, f.Clusters = append(f.Units, p.At.Unit), append(f.Clusters, p.ClusterName)
		f.Members = append(f.Members, model.Fingerprint(p.Member))
	}
	f.Units, f.Clusters, f.Members = sortedSet(f.Units), sortedSet(f.Clusters), sortedSet(f.Members)
	return f
}

// sortedSet returns the different texts in order, without the empty one.
func sortedSet(texts []string) []string {
	sorted := slices.Sorted(slices.Values(texts))
	return slices.DeleteFunc(slices.Compact(sorted), func(text string) bool { return text == "" })
}

func (b findingBuilder) location(p model.Place) report.Location {
	location := report.Location{Path: p.Path, Side: report.Side(p.Side), StartLine: p.First, EndLine: p.Last}
	if file := b.tracers[p.Side].File(p.Path); file != nil {
		for line := p.First; line <= p.Last; line++ {
			location.Source = append(location.Source, file.Line(line))
		}
	}
	return location
}

// related lists where the problems' subjects are written, and the other causes of problems that their rule joined.
func (b findingBuilder) related(g *group) (locations []report.Location) {
	shown := []model.Place{g.lead().Cause}
	add := func(p model.Place) {
		if len(locations) < maxRelated && !slices.ContainsFunc(shown, p.Overlaps) {
			shown, locations = append(shown, p), append(locations, b.location(p))
		}
	}
	for _, p := range g.problems {
		add(p.Cause)
		for _, s := range p.subjects {
			if trail := b.trailFromCause(s, p.Cause); len(trail) > 0 && isWorthShowing(trail[0]) {
				add(*b.placeOf(s.side(), trail[0]))
			}
		}
		if _, upgraded := b.upgrades[p.Member]; upgraded && b.harmedPlace(p) != nil {
			add(*b.harmedPlace(p))
		}
	}
	return locations
}

// isWorthShowing is false for a guess, and for a whole file that does not hold the value itself.
func isWorthShowing(spot trace.Spot) bool {
	return spot.Role != trace.Guess && (spot.Line > 0 || spot.Role == trace.Source)
}

// trailFromCause is a subject's trail from the cause on, or all of it if the cause lies elsewhere.
func (b findingBuilder) trailFromCause(s tracedSubject, cause model.Place) trace.Trail {
	i := slices.IndexFunc(s.trail, func(spot trace.Spot) bool { return b.placeOf(s.side(), spot).Overlaps(cause) })
	return s.trail[max(0, i):]
}

// stepsToObject lists the cause, a line of each further file that the value passes through, and the object.
func (b findingBuilder) stepsToObject(p *problem) []string {
	at := p.subjects[0]
	steps, lastPath := []string{fileAndLine(p.Cause)}, p.Cause.Path
	for i, spot := range b.trailFromCause(at, p.Cause) {
		carriesValue := spot.Role == trace.Relay || (i == 0 && spot.Role == trace.Source)
		if carriesValue && spot.Line > 0 && spot.Path != lastPath {
			steps, lastPath = append(steps, fileAndLine(*b.placeOf(at.side(), spot))), spot.Path
		}
	}
	if at.Object == nil {
		return steps
	}
	if origin := at.Object.Origin; origin.Remote && origin.Template != "" {
		steps = append(steps, origin.Template)
	}
	return append(steps, p.objectName())
}

func fileAndLine(p model.Place) string { return fmt.Sprintf("%s:%d", p.Path, p.First) }

// sortedFindings lists the groups' findings, gravest first. Those that share a fingerprint get different ones.
func sortedFindings(groups []*group) []report.Finding {
	findings := make([]report.Finding, len(groups))
	uses := map[string]int{}
	for i, g := range groups {
		findings[i] = g.finding
		uses[g.finding.Fingerprint]++
	}
	for i, f := range findings {
		if uses[f.Fingerprint] > 1 {
			findings[i].Fingerprint = model.Fingerprint(f.Fingerprint, f.Members[0])
		}
	}
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(
			b.Severity.Rank()-a.Severity.Rank(),
			cmp.Compare(a.Location.Path, b.Location.Path),
			a.Location.StartLine-b.Location.StartLine,
			cmp.Compare(a.Rule, b.Rule),
		)
	})
	return findings
}
