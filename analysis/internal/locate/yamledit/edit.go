package yamledit

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// ErrShape is the error for an edit that does not fit what is written.
var ErrShape = errors.New("the edit does not fit what is written")

// Set returns the file's text with a value at a path below the field. It makes the maps that are missing.
func (n *Node) Set(path object.Path, value any) (string, error) {
	value, err := asJSONTypes(value)
	if err != nil {
		return "", err
	}
	n, missing := n.Find(path)
	if len(missing) == 0 {
		return n.File.apply(n.setValue(value)...), nil
	}
	e, last := n.encoder(), len(missing)-1
	splices, err := n.Resolved().insertUnder(missing, e.entry(missing[last].Key, e.content(value)))
	return n.File.apply(splices...), err
}

// Append returns the file's text with one more item in the list at a path below the field, which need not exist.
func (n *Node) Append(path object.Path, value any) (string, error) {
	list, missing := n.Find(path)
	if len(missing) > 0 {
		return n.Set(path, []any{value})
	}
	value, err := asJSONTypes(value)
	if err != nil {
		return "", err
	}
	list = list.Resolved()
	item := list.encoder().content(value)
	if _, isString := value.(string); isString && len(list.Children) > 0 {
		item.inline = list.encoder().scalar(value, list.Children[len(list.Children)-1].style)
	}
	splices, err := list.insert(asItem(item))
	return n.File.apply(splices...), err
}

// Delete returns the file's text without the field.
func (n *Node) Delete() (string, error) {
	if n.Parent == nil {
		return "", ErrShape
	}
	return n.File.apply(n.remove()...), nil
}

// Replace returns the file's text with old swapped for replacement in the value as it is written, or else in the key.
func (n *Node) Replace(old, replacement string) (string, error) {
	value := n.Resolved()
	for _, part := range []splice{{start: value.start, end: value.end}, {start: n.entry, end: max(n.entry, n.keyEnd)}} {
		if written := n.File.text[part.start:part.end]; old != "" && strings.Contains(written, old) {
			part.text = strings.ReplaceAll(written, old, replacement)
			return n.File.apply(part), nil
		}
	}
	return "", ErrShape
}

var trailingComments = regexp.MustCompile(`(?:\s*\{\{-?\s*/\*(?:[^*]|\*[^/])*\*/\s*-?\}\})+$`)

// Quote returns the file's text with a templated value made a string.
func (n *Node) Quote() (string, error) {
	whole := n.Raw()
	// Inside the quotes, the space before a comment would become part of the value.
	raw := trailingComments.ReplaceAllString(whole, "")
	comments := whole[len(raw):]
	switch actions := syntax.Action.FindAllString(raw, -1); {
	case n.style != plain || len(actions) == 0 || n.Line() != n.EndLine():
		return "", ErrShape
	case actions[0] == whole:
		pipeline := strings.TrimRight(strings.TrimSuffix(raw, "}}"), "- ")
		raw = pipeline + " | quote" + raw[len(pipeline):]
	default:
		raw = `"` + raw + `"`
	}
	return n.File.apply(splice{n.start, n.end, raw + comments}), nil
}

func asJSONTypes(value any) (any, error) {
	encoded, err := json.Marshal(value)
	return object.WrapJSON(encoded).Value, err
}
