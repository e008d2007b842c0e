package locate

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/locate/fix"
	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/report"
)

const (
	// maxCandidates bounds the fixes that are tried for one finding.
	maxCandidates = 4
	// maxFixed bounds the problems of one finding whose edits go into its fix. They mostly come from the same lines.
	maxFixed = 50
)

// attempt is a finding with the fixes that are left to try for it. The first is the one being tried.
type attempt struct {
	*group
	candidates []report.Fix
}

// fix gives each finding the first of its candidates that ends it and brings nothing as grave.
//
// A whole review is dear, so the first candidates share one where they lie in different units, and cannot
// stand in for one another. Whatever that leaves open is tried alone.
func (l *locator) fix(groups []*group) {
	var together, alone []*attempt
	var edits fix.Set
	claimed := map[string]bool{}
	for _, g := range groups {
		a := &attempt{g, l.candidates(g)}
		if len(a.candidates) == 0 {
			continue
		}
		if claims := a.claims(); !slices.ContainsFunc(claims, func(key string) bool { return claimed[key] }) && edits.Add(a.candidates[0].Edits) {
			for _, key := range claims {
				claimed[key] = true
			}
			together = append(together, a)
		} else {
			alone = append(alone, a)
		}
	}
	if len(together) > 1 {
		if t := l.tryEdits(&edits, together...); t != nil {
			together = slices.DeleteFunc(together, func(a *attempt) bool { return l.accept(t, a) })
		}
	}
	for _, a := range append(together, alone...) {
		l.proveAlone(a)
	}
}

func (l *locator) proveAlone(a *attempt) {
	for ; len(a.candidates) > 0; a.candidates = a.candidates[1:] {
		var edits fix.Set
		edits.Add(a.candidates[0].Edits)
		t := l.tryEdits(&edits, a)
		if t == nil {
			l.unproved++
		}
		if t == nil || l.accept(t, a) {
			return
		}
	}
}

func (a *attempt) units() []string {
	var ids []string
	for _, p := range a.problems {
		ids = append(ids, p.units()...)
	}
	return ids
}

// claims lists the units that a finding is in, and the files that its first candidate edits.
func (a *attempt) claims() []string {
	keys := a.units()
	for _, edit := range a.candidates[0].Edits {
		keys = append(keys, edit.Path)
	}
	return keys
}

func (l *locator) tryEdits(edits *fix.Set, attempts ...*attempt) *trial {
	files, err := edits.Apply(l.Head.Tree())
	if err != nil {
		return nil
	}
	var units []string
	for _, a := range attempts {
		units = append(units, a.units()...)
	}
	return l.try(l.Head.Tree().With(files), nil, units, 0)
}

// accept gives a finding its first candidate, if a trial with that in it proves it.
func (l *locator) accept(t *trial, a *attempt) bool {
	for _, f := range t.fresh {
		if f.Severity.Rank() >= a.finding.Severity.Rank() && !f.Unproven && !l.isRenumbered(t, f, a) {
			return false
		}
	}
	for _, p := range a.problems {
		if l.outcome(t, p) != gone || !l.stillRenders(t, p) || !arrived(t, p) {
			return false
		}
	}
	a.finding.Fix = &a.candidates[0]
	return true
}

// isRenumbered reports whether a problem of a trial is one of head's that only changed its place in a list.
func (l *locator) isRenumbered(t *trial, f model.Found, a *attempt) bool {
	return slices.ContainsFunc(l.found, func(old model.Found) bool {
		return !t.members[old.Member] && !slices.Contains(a.finding.Members, model.Fingerprint(old.Member)) &&
			old.Shape() == f.Shape()
	})
}

// stillRenders keeps a fix from ending a problem by putting its unit out of sight.
func (l *locator) stillRenders(t *trial, p *problem) bool {
	head := l.Head.Unit(p.At.Unit)
	if head == nil {
		return true
	}
	tried := t.revision.Unit(p.At.Unit)
	return tried != nil && (tried.Stop == nil || tried.Status() == head.Status())
}

// arrived keeps a fix that sets or moves a field from ending a problem by losing that field on the way.
func arrived(t *trial, p *problem) bool {
	if len(p.Fixes) == 0 {
		return true
	}
	return slices.ContainsFunc(p.Fixes, func(wanted model.Fix) bool {
		return !slices.ContainsFunc(wanted.Edits, func(edit model.Edit) bool {
			fixed := objectIn(t.revision, edit.At.Object)
			if edit.Op == model.Move {
				return fixed != nil && !fixed.Root().At(byPosition(edit.To)).Written()
			}
			return fixed != nil && edit.Op == model.Set && edit.Value != nil && !fixed.Root().At(byPosition(edit.At.Field)).Written()
		})
	})
}

// byPosition is a path that still holds when a fix changes an item's name.
func byPosition(path object.Path) object.Path {
	path = slices.Clone(path)
	for i := range path {
		path[i].Name = ""
	}
	return path
}

// candidates turns the fixes that the rule wants into edits of the source. The rule's first fix for each
// of the finding's problems is made together, then its second, and so on.
func (l *locator) candidates(g *group) []report.Fix {
	site := fix.Site{
		Head: l.Head.Tree(), Tracer: l.tracers[model.Head],
		InChange: func(spot trace.Spot) bool { return l.change.touches(model.Head, spot.Path, spot.Line) },
	}
	if cause := g.lead().cause; cause.Side == model.Head {
		site.Cause = site.Tracer.At(cause.Path, cause.First)
	}
	var fixes []report.Fix
	for i, leading := range g.lead().Fixes {
		var wanted []model.Edit
		for _, p := range g.problems[:min(len(g.problems), maxFixed)] {
			if len(p.Fixes) > 0 {
				wanted = append(wanted, p.Fixes[min(i, len(p.Fixes)-1)].Edits...)
			}
		}
		for _, edits := range site.Proposals(wanted) {
			fixes = append(fixes, report.Fix{Title: leading.Title, Edits: edits})
		}
	}
	return fixes[:min(len(fixes), maxCandidates)]
}
