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
func (e placedEdit) apply(file *yamledit.File) (string, error) {
	if e.spot.Node == nil {
		return e.applyToLine(file)
	}
	node := file.Node(e.spot.Node.Address())
	if node == nil {
		return "", yamledit.ErrShape
	}
	switch {
	case e.edit.Op == model.Set:
		return e.set(node)
	case e.edit.Op == model.Append:
		return node.Append(e.spot.Missing, e.edit.Value)
	case !e.spot.Exact():
		return "", yamledit.ErrShape
	case e.edit.Op == model.Replace:
		return node.Replace(e.edit.Old, e.edit.New)
	case e.edit.Op == model.Move:
		return e.move(node)
	case e.spot.IsOperand():
		return node.Parent.Delete()
	case e.writesKey(node):
		return node.Delete()
	}
	return "", yamledit.ErrShape
}

func (e placedEdit) applyToLine(file *yamledit.File) (string, error) {
	lines := linediff.Split(file.Text())
	i := e.spot.Line - 1
	switch {
	case i < 0 || i >= len(lines):
	case e.edit.Op == model.Delete && e.edit.At.Line > 0:
		return strings.Join(slices.Delete(lines, i, i+1), ""), nil
	case e.edit.Op == model.Replace && e.edit.Old != "":
		lines[i] = strings.ReplaceAll(lines[i], e.edit.Old, e.edit.New)
		return strings.Join(lines, ""), nil
	}
	return "", yamledit.ErrShape
}

// writesKey reports whether a field stands for the rendered one, and does not only give it a value.
func (e placedEdit) writesKey(node *yamledit.Node) bool {
	field := e.edit.At.Field
	return len(field) > 0 &&
		node.IsItem() == field[len(field)-1].Item &&
		(e.spot.Role == trace.Source || node.Key == field.LastKey())
}

// renderedValue is the scalar that an edit's field has at head, or "".
func renderedValue(edit model.Edit) string { return edit.At.Object.Root().At(edit.At.Field).Scalar() }

// set gives the field its wanted value. Where the spot holds only a part of the rendered text, it changes that part.
func (e placedEdit) set(node *yamledit.Node) (string, error) {
	wanted := object.Wrap(e.edit.Value)
	if !e.spot.Exact() {
		return node.Set(e.spot.Missing, e.edit.Value)
	}
	was := renderedValue(e.edit)
	switch written := node.Str(); {
	case e.spot.IsPointer(), was != "" && node.Kind != yamledit.Scalar && !node.Templated():
		return "", yamledit.ErrShape
	case node.Templated() && wanted.Str() != "" && wanted.Str() == was:
		return node.Quote()
	case node.Templated():
		// The literal text around an action can change. The action stays, since other values pass through it.
		old, replacement := differingWords(was, wanted.Scalar())
		return node.Replace(old, replacement)
	case wanted.Str() != "" && node.Kind == yamledit.Scalar && wanted.Str() == object.Wrap(node.Data()).Scalar():
		// A number that becomes a string keeps the digits that were written, such as those of 1.10.
		return node.Set(nil, written)
	case written == was || was == "" || object.Wrap(node.Data()).Scalar() == was:
		return node.Set(nil, e.edit.Value)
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

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

// pointer writes a path of keys as a JSON pointer.
func pointer(path object.Path) string {
	var text strings.Builder
	for _, step := range path {
		text.WriteString("/" + escapePointer.Replace(step.Key))
	}
	return text.String()
}

// move climbs from the field to the last one that the old and the new path share, and moves it below that.
func (e placedEdit) move(node *yamledit.Node) (string, error) {
	from, to := e.edit.At.Field, e.edit.To
	shared := 0
	for shared < min(len(from), len(to))-1 && from[shared].Same(to[shared]) {
		shared++
	}
	if e.spot.IsPointer() {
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
