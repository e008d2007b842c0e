package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Role is the part that a place has in a field.
type Role int

// The roles, from the surest down.
const (
	// Source holds the value, or a part of its text.
	Source Role = iota
	// Relay passes on a value from elsewhere, as a template action or a variable does.
	Relay
	// Guess holds the same value, and nothing shows that the field takes it from there.
	Guess
	// Near is related in a weaker way, such as a value that a later one replaced.
	Near
)

// Spot is a place in a file of the repository.
type Spot struct {
	Path string
	// Line is 0 for a whole file.
	Line int
	// Node is the field that is written there, and is nil if the spot is only a line.
	Node *yamledit.Node
	// Missing holds the steps from Node to the traced field, if that is not written.
	Missing object.Path
	Role    Role
}

// Exact reports whether the traced field itself is written at the spot.
func (s Spot) Exact() bool { return s.Node != nil && len(s.Missing) == 0 }

// IsOperand reports whether the spot is a field of an operation in a JSON patch.
func (s Spot) IsOperand() bool {
	return s.Exact() && s.Node.Parent != nil && s.Node.Parent.Get("op") != nil && s.Node.Parent.Get("path") != nil
}

// IsPointer reports whether the spot is the path of an operation in a JSON patch.
func (s Spot) IsPointer() bool { return s.IsOperand() && s.Node.Key == "path" }

// EndLine is the last line of what is written at the spot.
func (s Spot) EndLine() int {
	if s.Node == nil {
		return s.Line
	}
	return s.Node.EndLine()
}

// at moves the spot to another field of its file.
func (s Spot) at(node *yamledit.Node) Spot {
	s.Node, s.Line, s.Missing = node, node.Line(), nil
	return s
}

func (s Spot) as(role Role) Spot {
	s.Role = role
	return s
}

// find follows a path as far as it is written, also into a block string.
func (s Spot) find(path object.Path) Spot {
	if len(s.Missing) > 0 {
		s.Missing = s.Missing.Join(path...)
		return s
	}
	node, missing := s.Node.Find(path)
	if len(missing) > 0 {
		if inside := node.Inside(); len(inside) > 0 {
			return s.findInside(inside, missing)
		}
		// A name that a variable or a transformer writes differs from the rendered one.
		items, step := node.Items(), missing[0]
		if step.Name != "" && step.Index < len(items) && canBecome(items[step.Index].Get("name"), step.Name) {
			return s.at(items[step.Index]).find(missing[1:])
		}
	}
	s = s.at(node.Resolved())
	s.Missing = missing
	return s
}

// findInside follows a path into the first of a block string's documents that writes the most of it.
func (s Spot) findInside(documents []*yamledit.Node, path object.Path) Spot {
	best := s.at(documents[0]).find(path)
	for _, document := range documents[1:] {
		if later := s.at(document).find(path); len(later.Missing) < len(best.Missing) {
			best = later
		}
	}
	return best
}

// canBecome reports whether a written name can render as another, through a variable, a prefix or a suffix.
func canBecome(name *yamledit.Node, rendered string) bool {
	return name != nil &&
		(name.Templated() ||
			strings.HasPrefix(rendered, name.Str()+"-") ||
			strings.HasSuffix(rendered, "-"+name.Str()))
}

// comparedWith gives the spot the role that follows from comparing what it holds with the rendered value.
func (s Spot) comparedWith(rendered object.Node) Spot {
	switch {
	case s.Node.Templated():
		return s.as(Relay)
	case !s.Exact() && rendered.Written(), s.Exact() && !agrees(s.Node, rendered):
		return s.as(Near)
	}
	return s.as(Source)
}

// agrees compares scalars by their text. Any written map or list agrees with any rendered one.
func agrees(written *yamledit.Node, rendered object.Node) bool {
	if written.Kind != yamledit.Scalar {
		return rendered.IsMap() || rendered.IsList()
	}
	return written.Value == rendered.Scalar() || object.Wrap(written.Data()).Scalar() == rendered.Scalar()
}

// writesKey reports whether the spot is an entry with that key, or a JSON patch's path that ends in it.
func (s Spot) writesKey(key string) bool {
	return (s.Exact() && s.Node.Key == key) ||
		(s.IsPointer() && strings.HasSuffix(unescapePointer.Replace(s.Node.Str()), "/"+key))
}

// Trail lists the spots of a field. The one that decides it comes first.
type Trail []Spot

// sorted puts sources and relays before guesses and near spots, and exact spots before those with missing steps.
// It expects the spots that apply last to come first, and keeps that order among equals.
func (trail Trail) sorted() Trail {
	rank := func(s Spot) Role { return max(s.Role, Relay) }
	slices.SortStableFunc(trail, func(a, b Spot) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), len(a.Missing)-len(b.Missing))
	})
	return trail
}

// weakenedTo gives a role to the spots that have a surer one.
func (trail Trail) weakenedTo(role Role) Trail {
	for i := range trail {
		trail[i].Role = max(trail[i].Role, role)
	}
	return trail
}

// ForKey puts first the spot that writes the field's key, for a problem that is with the key and not its value.
func (trail Trail) ForKey(field object.Path) Trail {
	i := slices.IndexFunc(trail, func(s Spot) bool {
		return len(field) > 0 && s.Role == Relay && s.writesKey(field.LastKey())
	})
	if i < 0 {
		return trail
	}
	return slices.Concat(Trail{trail[i].as(Source)}, trail[i+1:], slices.Clone(trail[:i]).weakenedTo(Near))
}
