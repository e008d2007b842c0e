// Package locate turns the problems that rules report into findings: it puts each on the line that caused it,
// joins those with one cause, and proves their fixes. What a trace cannot settle, it asks by reviewing an altered head.
package locate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/report"
)

// Review is the change that the problems were found in.
type Review struct {
	Base, Head model.Revision
	// Files lists the changed paths.
	Files []string
	// Detect reviews base against another head. It runs only the given rules on only the named units,
	// or, if only is nil, all rules on all the units that the change reaches.
	Detect func(ctx context.Context, trial *tree.Tree, only []string, units []string) ([]model.Found, model.Revision, error)
	// Trials bounds the calls of Detect. A third of them is kept for fixes.
	Trials int
}

// problem is a found problem with all that is learnt about it.
type problem struct {
	model.Found
	// parties holds At and then each of Also.
	parties []party
	// entry is At with the trail of what brings its object in, such as a chart's version.
	entry party
	cause *model.Place
}

// party is a subject with its trail.
type party struct {
	model.Subject
	trail trace.Trail
}

func (p party) side() model.Side {
	if p.Base {
		return model.Base
	}
	return model.Head
}

type locator struct {
	Review
	ctx     context.Context
	tracers map[model.Side]*trace.Tracer
	change  *change
	found   []model.Found
	// known holds the members of found.
	known map[string]bool

	trials trials
	// unblamed and unproved count the problems and findings for which the trials ran out.
	unblamed, unproved int
}

// Located is the problems of a review, each with its cause.
type Located struct {
	// Problems are the judge's to mark, before Findings is called.
	Problems []*model.Found

	locator  *locator
	problems []*problem
}

// Causes finds the line behind each problem. Of those that may be old, it clears Unproven where it can show them new.
func Causes(ctx context.Context, review Review, found []model.Found) *Located {
	l := &locator{
		Review: review, ctx: ctx, found: found, known: map[string]bool{},
		tracers: map[model.Side]*trace.Tracer{model.Base: trace.New(review.Base), model.Head: trace.New(review.Head)},
		change:  newChange(review.Base.Tree(), review.Head.Tree(), review.Files),
		trials:  newTrials(ctx, review.Trials),
	}
	located := &Located{locator: l}
	byMember := func(a, b model.Found) int { return cmp.Compare(a.Member, b.Member) }
	for _, f := range slices.SortedStableFunc(slices.Values(found), byMember) {
		l.known[f.Member] = true
		p := l.traced(f)
		located.problems, located.Problems = append(located.problems, p), append(located.Problems, &p.Found)
	}
	l.proveNew(located.problems)
	proved := located.where(func(*problem) bool { return true })
	l.blame(proved)
	for _, p := range proved {
		p.Cause, p.On = *p.cause, l.objectOf(p)
	}
	return located
}

// where lists the problems that are known to be new, and wanted.
func (s *Located) where(wanted func(*problem) bool) []*problem {
	return slices.DeleteFunc(slices.Clone(s.problems), func(p *problem) bool { return p.Unproven || !wanted(p) })
}

// Findings joins the problems that count by their cause, gravest first. With fixes set, it proves their fixes.
func (s *Located) Findings(fixes bool) []report.Finding {
	groups := grouped(s.where(func(p *problem) bool { return !p.Silenced && !p.Yields }))
	for _, g := range groups {
		g.finding = s.locator.finding(g)
	}
	if fixes {
		s.locator.fix(groups)
	}
	return ordered(groups)
}

// Silenced joins the silenced problems likewise.
func (s *Located) Silenced() (silenced []report.Silenced) {
	for _, g := range grouped(s.where(func(p *problem) bool { return p.Silenced && !p.Yields })) {
		f := s.locator.finding(g)
		silenced = append(silenced, report.Silenced{
			Rule: f.Rule, Message: f.Message, Path: f.Location.Path, Reason: g.lead().Silence,
		})
	}
	return silenced
}

// Notes says what was left out or cut short.
func (s *Located) Notes() []string {
	l := s.locator
	var notes []string
	if old := len(s.problems) - len(s.where(func(*problem) bool { return true })); old > 0 {
		notes = append(notes, fmt.Sprintf("Problems left out because their unit did not render at base, "+
			"and no part of the change was found to cause them: %d.", old))
	}
	if l.unblamed > 0 {
		notes = append(notes, fmt.Sprintf("The search for causes was cut short. Problems shown where their field is written, which may not be the line that caused them: %d.", l.unblamed))
	}
	if l.unproved > 0 {
		notes = append(notes, fmt.Sprintf("The trial reviews ran out (`limits.trials` is %d). Findings whose fix was not tried: %d.", l.Trials, l.unproved))
	}
	return notes
}

func (l *locator) traced(found model.Found) *problem {
	p := &problem{Found: found}
	for _, subject := range append([]model.Subject{found.At}, found.Also...) {
		one := party{Subject: subject}
		if l.ctx.Err() == nil {
			one.trail = l.tracers[one.side()].Trace(subject)
		}
		p.parties = append(p.parties, one)
	}
	if p.entry.Subject = p.At; p.At.Object != nil && l.ctx.Err() == nil {
		p.entry.trail = l.tracers[p.entry.side()].Entry(p.At.Object)
	}
	if field := p.At.Field; len(field) > 0 && p.isAboutKey() {
		p.parties[0].trail = p.parties[0].trail.ForKey(field[len(field)-1].Key)
	}
	return p
}

// isAboutKey reports whether the rule wants the field renamed or gone, so that its value is not at fault.
func (p *problem) isAboutKey() bool {
	return len(p.Fixes) > 0 && slices.ContainsFunc(p.Fixes[0].Edits, func(edit model.Edit) bool {
		return (edit.Op == model.Move || edit.Op == model.Delete) && edit.At.Field.String() == p.At.Field.String()
	})
}

// units lists the units that a problem's parties are in.
func (p *problem) units() []string {
	var ids []string
	for _, one := range p.parties {
		if one.Unit != "" && !slices.Contains(ids, one.Unit) {
			ids = append(ids, one.Unit)
		}
	}
	return ids
}

func (l *locator) revision(side model.Side) model.Revision {
	if side == model.Base {
		return l.Base
	}
	return l.Head
}

func opposite(side model.Side) model.Side {
	if side == model.Base {
		return model.Head
	}
	return model.Base
}
