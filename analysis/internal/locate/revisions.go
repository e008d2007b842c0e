package locate

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// revisions is what every step reads: base and head, a tracer for each, and the change between them.
type revisions struct {
	base, head model.Revision
	tracers    map[model.Side]*trace.Tracer
	change     *change
	// upgrades is Review.Upgrades.
	upgrades map[string]model.Subject
}

func newRevisions(review Review) *revisions {
	return &revisions{
		base:    review.Base,
		head:    review.Head,
		tracers: map[model.Side]*trace.Tracer{model.Base: trace.New(review.Base), model.Head: trace.New(review.Head)},
		change:  newChange(review.Base.Tree(), review.Head.Tree(), review.Files),

		upgrades: review.Upgrades,
	}
}

func (r *revisions) on(side model.Side) model.Revision {
	if side == model.Base {
		return r.base
	}
	return r.head
}

func opposite(side model.Side) model.Side {
	if side == model.Base {
		return model.Head
	}
	return model.Base
}

// counterpart is a subject's object on the other side, or nil.
func (r *revisions) counterpart(s tracedSubject) *object.Object {
	return objectIn(r.on(opposite(s.side())), s.Object)
}

// objectIn returns an object as another revision renders it, or nil.
func objectIn(revision model.Revision, o *object.Object) *object.Object {
	if o == nil {
		return nil
	}
	if u := revision.Unit(o.Unit); u != nil {
		for _, other := range u.Objects {
			if other.ID == o.ID {
				return other
			}
		}
	}
	return nil
}

// objectOf is the object that a problem is about: its subject, or the owner that holds its values.
func (r *revisions) objectOf(p *problem) *object.Ref {
	if p.At.Object != nil {
		return new(p.At.Object.Ref())
	}
	u := r.on(p.subjects[0].side()).Unit(p.At.Unit)
	if u != nil && u.Owner != nil && p.At.Layer != nil && p.At.Layer.Object == u.Owner.ID {
		return new(u.Owner.Ref())
	}
	return nil
}

// filesRead holds the changed files that a problem's units read on either side, the files that hold
// the owners of those units, and the files on the problem's trails.
func (r *revisions) filesRead(p *problem) map[string]bool {
	files := map[string]bool{}
	for _, id := range p.units() {
		for _, u := range []*unit.Rendered{r.base.Unit(id), r.head.Unit(id)} {
			if u == nil {
				continue
			}
			for _, read := range u.Reads {
				if _, changed := r.change.files[read.Path]; changed && read.Source.Local() && read.Op != unit.ReadDir {
					files[read.Path] = true
				}
			}
			for ancestor := u.Unit; ancestor != nil; ancestor = ancestor.Parent {
				files[ancestor.Path] = true
			}
		}
	}
	for _, s := range append(slices.Clone(p.subjects), p.inclusion) {
		for _, spot := range s.trail {
			files[spot.Path] = true
		}
	}
	return files
}
