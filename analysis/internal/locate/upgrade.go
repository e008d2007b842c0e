package locate

import (
	"cmp"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// causeInUpgrade returns the line that raises the Kubernetes version, if that brings a problem about, or else nil.
// Where the review only asks about a version, there is no such line, and the harmed one stands for it.
func (f *causeFinder) causeInUpgrade(p *problem) *model.Place {
	at, upgraded := f.upgrades[p.Member]
	if !upgraded {
		return nil
	}
	file := f.tracers[model.Head].File(at.File)
	if at.File == "" || file == nil || len(file.Documents) == 0 {
		return cmp.Or(f.harmedPlace(p), f.guessCause(p))
	}
	document := file.Documents[0]
	for _, later := range file.Documents {
		if later.Line() <= at.Line || len(document.Children) == 0 {
			document = later
		}
	}
	field, _ := document.Find(at.Field)
	if anchor := field.Resolved(); !f.change.touches(model.Head, at.File, field.Line()) {
		field = anchor
	}
	return &model.Place{Path: at.File, Side: model.Head, First: field.Line(), Last: field.Line()}
}

// harmedPlace is where a problem's subject is written, or else where its object comes into the unit, or nil.
func (r *revisions) harmedPlace(p *problem) *model.Place {
	for _, s := range []tracedSubject{p.subjects[0], p.inclusion} {
		if len(s.trail) > 0 && s.trail[0].Role != trace.Guess {
			return r.placeOf(s.side(), s.trail[0])
		}
	}
	return nil
}
