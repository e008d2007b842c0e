package fix

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/linediff"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// apply returns the text of the spot's file with the edit made. The file can have been edited below the spot.
func (s step) apply(file *yamledit.File) (string, error) {
	if s.spot.Node == nil {
		return s.applyToLine(file)
	}
	node := file.Node(s.spot.Node.Address())
	if node == nil {
		return "", yamledit.ErrShape
	}
	switch {
	case s.edit.Op == model.Set:
		return s.set(node)
	case s.edit.Op == model.Append:
		return node.Append(s.spot.Missing, s.edit.Value)
	case !s.spot.Exact():
		return "", yamledit.ErrShape
	case s.edit.Op == model.Replace:
		return node.Replace(s.edit.Old, s.edit.New)
	case s.edit.Op == model.Move:
		return s.move(node)
	case s.spot.IsOperand():
		return node.Parent.Delete()
	case s.writesKey(node):
		return node.Delete()
	}
	return "", yamledit.ErrShape
}

func (s step) applyToLine(file *yamledit.File) (string, error) {
	lines := linediff.Split(file.Text())
	i := s.spot.Line - 1
	switch {
	case i < 0 || i >= len(lines):
	case s.edit.Op == model.Delete && s.edit.At.Line > 0:
		return strings.Join(slices.Delete(lines, i, i+1), ""), nil
	case s.edit.Op == model.Replace && s.edit.Old != "":
		lines[i] = strings.ReplaceAll(lines[i], s.edit.Old, s.edit.New)
		return strings.Join(lines, ""), nil
	}
	return "", yamledit.ErrShape
}

// writesKey reports whether a field stands for the rendered one, and does not only give it a value.
func (s step) writesKey(node *yamledit.Node) bool {
	field := s.edit.At.Field
	return len(field) > 0 && (node.IsItem() == field[len(field)-1].Item) && (s.spot.Role == trace.Source || node.Key == field[len(field)-1].Key)
}

// rendered is the value that the edit's field has now.
func (s step) rendered() object.Node { return s.edit.At.Object.Root().At(s.edit.At.Field) }

func (s step) set(node *yamledit.Node) (string, error) {
	wanted := object.Wrap(s.edit.Value)
	if !s.spot.Exact() {
		return node.Set(s.spot.Missing, s.edit.Value)
	}
	was := s.rendered().Scalar()
	switch written := node.Str(); {
	case s.spot.IsPointer(), was != "" && node.Kind != yamledit.Scalar && !node.Templated():
		return "", yamledit.ErrShape
	case node.Templated() && wanted.Str() != "" && wanted.Str() == was:
		return node.Quote()
	case node.Templated():
		// The literal text round an action can change. The action stays, since other values pass through it.
		old, replacement := differingWords(was, wanted.Scalar())
		return node.Replace(old, replacement)
	case wanted.Str() != "" && node.Kind == yamledit.Scalar && wanted.Str() == object.Wrap(node.Data()).Scalar():
		// A number that becomes a string keeps the digits that were written, such as those of 1.10.
		return node.Set(nil, written)
	case written == was || was == "" || object.Wrap(node.Data()).Scalar() == was:
		return node.Set(nil, s.edit.Value)
	case written != "" && strings.Contains(was, written):
		before, after, _ := strings.Cut(was, written)
		if part, starts := strings.CutPrefix(wanted.Str(), before); starts && strings.HasSuffix(part, after) {
			return node.Set(nil, strings.TrimSuffix(part, after))
		}
	case strings.HasSuffix(written, "="+was):
		return node.Set(nil, strings.TrimSuffix(written, was)+wanted.Scalar())
	}
	return "", yamledit.ErrShape
}

// differingWords cuts off the words that two texts start and end with alike.
func differingWords(a, b string) (string, string) {
	const separators = " -./:=,_"
	start, end := 0, 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if strings.IndexByte(separators, a[i]) >= 0 {
			start = i + 1
		}
	}
	for i := 1; i < min(len(a), len(b))-start && a[len(a)-i] == b[len(b)-i]; i++ {
		if strings.IndexByte(separators, a[len(a)-i]) >= 0 {
			end = i
		}
	}
	return a[start : len(a)-end], b[start : len(b)-end]
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func pointer(path object.Path) string {
	var text strings.Builder
	for _, step := range path {
		text.WriteString("/" + pointerEscapes.Replace(step.Key))
	}
	return text.String()
}

// move climbs from the field to the one that the old and the new path share, and moves it there.
func (s step) move(node *yamledit.Node) (string, error) {
	from, to := s.edit.At.Field, s.edit.To
	shared := 0
	for shared < min(len(from), len(to))-1 && from[shared].Same(to[shared]) {
		shared++
	}
	if s.spot.IsPointer() {
		if kept, ends := strings.CutSuffix(node.Str(), pointer(from[shared:])); ends {
			return node.Set(nil, kept+pointer(to[shared:]))
		}
		return "", yamledit.ErrShape
	}
	under := node
	for _, step := range slices.Backward(from[shared:]) {
		if under.Parent == nil || under.Key != step.Key {
			return "", yamledit.ErrShape
		}
		under = under.Parent
	}
	return node.Move(under, to[shared:])
}
