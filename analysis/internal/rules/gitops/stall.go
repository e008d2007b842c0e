package gitops

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// stall says which other units do not get the change when one unit applies nothing.
type stall struct {
	pass    *rules.Pass
	stopped *unit.Unit
	units   []*unit.Unit
	// visited ends a cycle of dependsOn.
	visited map[string]bool
}

func newStall(pass *rules.Pass, stopped *unit.Unit) stall {
	return stall{pass, stopped, pass.Head.Cluster(stopped.Cluster).Units(), map[string]bool{}}
}

func (s stall) holdsUp(u *unit.Unit) bool {
	if u == nil || u.ID == s.stopped.ID {
		return u != nil
	}
	if s.visited[u.ID] {
		return false
	}
	s.visited[u.ID] = true
	return slices.ContainsFunc(s.dependencies(u), s.holdsUp) || (s.waitsForParent(u) && s.holdsUp(u.Parent))
}

// dependencies lists the units that an owner names in dependsOn.
func (s stall) dependencies(u *unit.Unit) (found []*unit.Unit) {
	for _, entry := range u.Owner.Get("spec", "dependsOn").Items() {
		id := u.Owner.ID
		id.Name, id.Namespace = entry.Get("name").Scalar(), cmp.Or(entry.Get("namespace").Scalar(), id.Namespace)
		isNamed := func(other *unit.Unit) bool { return other.Owner != nil && other.Owner.ID == id }
		if i := slices.IndexFunc(s.units, isNamed); i >= 0 {
			found = append(found, s.units[i])
		}
	}
	return found
}

// waitsForParent reports whether the change gets to a unit through the one that installs it.
// A unit that runs already follows its own source, whatever becomes of its parent.
func (s stall) waitsForParent(u *unit.Unit) bool {
	before := s.pass.Base.Unit(u.ID)
	switch {
	case u.Parent == nil || u.Owner == nil:
		return false
	case before == nil || before.Owner == nil:
		return true
	case reflect.DeepEqual(before.Spec, u.Spec):
		return false
	}
	source := u.Owner.Get("spec", "chartRef")
	return !bytes.Equal(before.Owner.JSON, u.Owner.JSON) ||
		slices.ContainsFunc(s.pass.Changes, func(change model.Change) bool {
			o := change.Either()
			return o.Unit == u.Parent.ID && names(source, o)
		})
}

func names(reference object.Node, o *object.Object) bool {
	return reference.Get("kind").Str() == o.Kind && reference.Get("name").Scalar() == o.Name
}
