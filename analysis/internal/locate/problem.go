package locate

import (
	"context"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// problem is a problem that a rule found, with the trails of its subjects.
type problem struct {
	model.Found
	// subjects holds At and then each of Also.
	subjects []tracedSubject
	// inclusion is At with the trail of the line that includes its object in the unit, such as a chart's version.
	inclusion tracedSubject
}

// tracedSubject is a subject with the places that wrote it.
type tracedSubject struct {
	model.Subject
	trail trace.Trail
}

func (s tracedSubject) side() model.Side {
	if s.Base {
		return model.Base
	}
	return model.Head
}

// traceProblem traces a problem's subjects. Once the context has ended, it leaves their trails empty.
func (r *revisions) traceProblem(ctx context.Context, found model.Found) *problem {
	p := &problem{Found: found, inclusion: tracedSubject{Subject: found.At}}
	for _, subject := range append([]model.Subject{found.At}, found.Also...) {
		s := tracedSubject{Subject: subject}
		if ctx.Err() == nil {
			s.trail = r.tracers[s.side()].Trace(subject)
		}
		p.subjects = append(p.subjects, s)
	}
	if p.At.Object != nil && ctx.Err() == nil {
		p.inclusion.trail = r.tracers[p.inclusion.side()].Inclusion(p.At.Object)
	}
	if p.isAboutKey() {
		p.subjects[0].trail = p.subjects[0].trail.ForKey(p.At.Field)
	}
	return p
}

// isAboutKey reports whether the rule wants the field renamed or gone, so that its value is not at fault.
func (p *problem) isAboutKey() bool {
	return len(p.Fixes) > 0 && slices.ContainsFunc(p.Fixes[0].Edits, func(edit model.Edit) bool {
		return (edit.Op == model.Move || edit.Op == model.Delete) && edit.At.Field.String() == p.At.Field.String()
	})
}

// units lists the units that a problem's subjects are in.
func (p *problem) units() (ids []string) {
	for _, s := range p.subjects {
		if s.Unit != "" && !slices.Contains(ids, s.Unit) {
			ids = append(ids, s.Unit)
		}
	}
	return ids
}

// unitsOf lists the units of several problems, and can list one twice.
func unitsOf(problems []*problem) (ids []string) {
	for _, p := range problems {
		ids = append(ids, p.units()...)
	}
	return ids
}

func (p *problem) objectName() string {
	if p.At.Object == nil {
		return ""
	}
	return p.At.Object.Kind + "/" + p.At.Object.Name
}

func (p *problem) subjectName() string { return p.objectName() + " " + p.At.Field.String() }
