package locate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/report"
)

const (
	maxRelated = 10
	// maxNamed bounds the further objects and fields that a message names.
	maxNamed = 3
)

// group is the problems of one rule that have one cause. The gravest comes first, and speaks for all.
type group struct {
	problems []*problem
	finding  report.Finding
}

func (g *group) lead() *problem { return g.problems[0] }

func grouped(problems []*problem) []*group {
	slices.SortStableFunc(problems, func(a, b *problem) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.At.Unit, b.At.Unit), cmp.Compare(subjectName(a), subjectName(b)))
	})
	var groups []*group
	byKey := map[string]*group{}
	for _, p := range problems {
		keys := []string{fmt.Sprint(p.Rule, p.cause.Side, label(*p.cause))}
		if p.Group != "" {
			keys = []string{p.Rule + " " + p.Group, keys[0]}
		}
		g := cmp.Or(byKey[keys[0]], byKey[keys[len(keys)-1]])
		if g == nil {
			g = &group{}
			groups = append(groups, g)
		}
		for _, key := range keys {
			byKey[key] = g
		}
		g.problems = append(g.problems, p)
	}
	return groups
}

func (l *locator) finding(g *group) report.Finding {
	lead := g.lead()
	f := report.Finding{
		Rule: lead.Rule, Severity: lead.Severity, Message: lead.Message + furtherHarm(g) + reach(g), Field: lead.At.Field.String(),
		Location: l.location(*lead.cause), Related: l.related(g), Trail: l.way(lead),
		Units: []string{}, Clusters: []string{},
	}
	if f.Object = (*report.ObjectRef)(lead.On); f.Object != nil && lead.At.Object == nil {
		f.Field = lead.At.Layer.Field.Join(lead.At.Field...).String()
	}
	for _, p := range g.problems {
		f.Blocking = f.Blocking || p.Blocking
		f.Units, f.Clusters, f.Members = append(f.Units, p.At.Unit), append(f.Clusters, p.Cluster),
			append(f.Members, model.Fingerprint(p.Member))
	}
	f.Units, f.Clusters, f.Members = sortedSet(f.Units), sortedSet(f.Clusters), sortedSet(f.Members)
	if lead.Group != "" {
		f.Fingerprint = model.Fingerprint(f.Rule, lead.Group)
	} else {
		f.Fingerprint = model.Fingerprint(f.Rule, l.name(*lead.cause))
	}
	return f
}

// objectOf is the object that a problem is about: its subject, or the owner that holds its values.
func (l *locator) objectOf(p *problem) *object.Ref {
	if p.At.Object != nil {
		return new(p.At.Object.Ref())
	}
	u := l.revision(p.parties[0].side()).Unit(p.At.Unit)
	if u != nil && u.Owner != nil && p.At.Layer != nil && p.At.Layer.Object == u.Owner.ID {
		return new(u.Owner.Ref())
	}
	return nil
}

func sortedSet(texts []string) []string {
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
}

func objectName(p *problem) string {
	if p.At.Object == nil {
		return ""
	}
	return p.At.Object.Kind + "/" + p.At.Object.Name
}

func subjectName(p *problem) string { return objectName(p) + " " + p.At.Field.String() }

// furtherHarm gives the messages of the other things that a cause does to the same subject, which no name would tell apart.
func furtherHarm(g *group) string {
	lead := g.lead()
	keys, messages := []string{lead.Key}, []string{lead.Message}
	for _, p := range g.problems {
		if p.Group == "" && p.At.Unit == lead.At.Unit && subjectName(p) == subjectName(lead) && !slices.Contains(keys, p.Key) && !slices.Contains(messages, p.Message) {
			keys, messages = append(keys, p.Key), append(messages, p.Message)
		}
	}
	if len(messages) > maxNamed {
		messages = append(messages[:maxNamed], fmt.Sprintf("Further problems of this kind: %d.", len(messages)-maxNamed))
	}
	return strings.Join(append([]string{""}, messages[1:]...), " ")
}

// reach names what else a cause harms. The same object in another unit shows in the finding's units.
func reach(g *group) string {
	var names []string
	for _, p := range g.problems[1:] {
		name := objectName(p)
		if name == objectName(g.lead()) {
			name = p.At.Field.String()
		}
		if name != "" && subjectName(p) != subjectName(g.lead()) {
			names = append(names, "`"+strings.ReplaceAll(name, "`", "'")+"`")
		}
	}
	if names = sortedSet(names); len(names) > maxNamed {
		names = append(names[:maxNamed], fmt.Sprintf("%d more", len(names)-maxNamed))
	}
	switch last := len(names) - 1; last {
	case -1:
		return ""
	case 0:
		return " It also affects " + names[0] + "."
	default:
		return " It also affects " + strings.Join(names[:last], ", ") + " and " + names[last] + "."
	}
}

// related lists where the parties are written, and the other causes of problems that their rule joined.
func (l *locator) related(g *group) []report.Location {
	shown := []model.Place{*g.lead().cause}
	var locations []report.Location
	add := func(p model.Place) {
		if len(locations) < maxRelated && !slices.ContainsFunc(shown, p.Overlaps) {
			shown, locations = append(shown, p), append(locations, l.location(p))
		}
	}
	for _, p := range g.problems {
		add(*p.cause)
		for _, one := range p.parties {
			if trail := l.fromCause(one, *p.cause); len(trail) > 0 && trail[0].Role != trace.Guess && (trail[0].Line > 0 || trail[0].Role == trace.Source) {
				add(*l.placeOf(one.side(), trail[0]))
			}
		}
	}
	return locations
}

// fromCause is a party's trail from the cause on, or all of it if the cause lies elsewhere.
func (l *locator) fromCause(one party, cause model.Place) trace.Trail {
	return one.trail[max(0, slices.IndexFunc(one.trail, func(spot trace.Spot) bool {
		return l.placeOf(one.side(), spot).Overlaps(cause)
	})):]
}

// way lists the steps from the cause to the object.
func (l *locator) way(p *problem) []string {
	at := p.parties[0]
	steps, last := []string{label(*p.cause)}, *p.cause
	for i, spot := range l.fromCause(at, last) {
		if next := *l.placeOf(at.side(), spot); next.Path != last.Path && spot.Line > 0 &&
			(spot.Role == trace.Relay || i == 0 && spot.Role == trace.Source) {
			steps, last = append(steps, label(next)), next
		}
	}
	if at.Object == nil {
		return steps
	}
	if origin := at.Object.Origin; origin.Remote && origin.Template != "" {
		steps = append(steps, origin.Template)
	}
	return append(steps, objectName(p))
}

func ordered(groups []*group) []report.Finding {
	findings := make([]report.Finding, len(groups))
	uses := map[string]int{}
	for i, g := range groups {
		findings[i] = g.finding
		uses[g.finding.Fingerprint]++
	}
	for i := range findings {
		if f := &findings[i]; uses[f.Fingerprint] > 1 {
			f.Fingerprint = model.Fingerprint(f.Fingerprint, f.Members[0])
		}
	}
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Location.Path, b.Location.Path),
			a.Location.StartLine-b.Location.StartLine, cmp.Compare(a.Rule, b.Rule))
	})
	return findings
}
