package yamledit

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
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

func (n *Node) setValue(value any) []splice {
	c := n.encoder().content(value)
	text, isString := value.(string)
	if isString && n.style == literal && strings.Contains(text, "\n") {
		if splices := n.rewriteBlock(text); splices != nil {
			return splices
		}
	}
	if isString {
		c.inline = n.encoder().scalar(text, n.style)
	}
	if n.style == flow && len(n.Children) > 0 {
		c.block = nil
	}
	return n.write(c)
}

// rewriteBlock puts new lines under the header of a block string, or returns nil if that header cannot hold them.
func (n *Node) rewriteBlock(text string) []splice {
	f, body := n.File, strings.TrimRight(text, "\n")
	first := f.nextLine(n.start)
	if first >= n.end || text[len(body):] != n.Value[len(strings.TrimRight(n.Value, "\n")):] || strings.TrimLeft(body, " \t\n") != body {
		return nil
	}
	indent := indentOf(strings.TrimLeft(f.text[first:n.end], "\r\n"))
	lines := indented(strings.Split(strings.TrimSuffix(text, "\n"), "\n"), indent)
	return []splice{{first, n.end, strings.Join(lines, f.newline)}}
}

// write replaces the value, and takes away its tag, which would give the new one the old type.
func (n *Node) write(c content) []splice { return append(n.overwrite(c), n.tag) }

func (n *Node) overwrite(c content) []splice {
	f := n.File
	if n.inFlow() || n.Parent == nil && n.style == flow {
		c.block = nil
	}
	written, blockCollection := n.start < n.end, n.Kind != Scalar && n.style != flow
	switch {
	case len(c.block) > 1 && n.IsEmpty() && n.end < f.lineEnd(n.end):
		// The rest of the line stays where it is: after the last new line, it could become part of a block string.
	case len(c.block) == 0 && written && (!blockCollection || n.Parent == nil || n.IsItem()):
		return []splice{{n.start, n.end, c.inline}}
	case len(c.block) > 0 && (n.Parent == nil || n.IsItem() && f.text[n.head-1] == '-'):
		if !written {
			return []splice{{n.head, n.head, " " + f.continued(c.block, f.column(n.head)+1)}}
		}
		return []splice{{n.start, n.end, f.continued(c.block, f.column(n.start))}}
	}
	inline, below := " "+c.inline, ""
	if len(c.block) > 0 {
		inline, below = "", f.whole(c.block, n.column()+2)
	}
	if after := f.nextLine(n.head); n.start >= after {
		return []splice{{n.head, n.head, inline}, {f.lineStart(n.start), f.nextLine(n.end), below}}
	}
	return []splice{{n.head, n.end, inline}, {f.nextLine(n.end), f.nextLine(n.end), below}}
}

// whole writes lines with their indentation and endings.
func (f *File) whole(lines []string, indent int) string {
	return strings.Join(indented(lines, indent), f.newline) + f.newline
}

// continued writes lines of which the first goes on from a column, and the last has no ending.
func (f *File) continued(lines []string, column int) string {
	return strings.Join(indented(lines, column), f.newline)[column:]
}

// insertUnder adds an entry whose key is the last of some missing keys.
func (n *Node) insertUnder(missing object.Path, entry content) ([]splice, error) {
	if slices.ContainsFunc(missing, func(step object.Step) bool { return step.Item }) {
		return nil, ErrShape
	}
	return n.insert(n.encoder().nested(missing[:len(missing)-1], entry))
}

// insert adds an entry or an item.
func (n *Node) insert(child content) ([]splice, error) {
	f := n.File
	if n.IsEmpty() || n.sketched && (n.Value == "{}" || n.Value == "[]") {
		brackets := map[bool]string{false: "{}", true: "[]"}[child.list]
		if len(n.Emitters) > 0 {
			return []splice{{f.nextLine(n.head), f.nextLine(n.head), f.whole(child.block, n.column()+2)}}, nil
		}
		return n.write(content{inline: brackets[:1] + child.inline + brackets[1:], block: child.block}), nil
	}
	if n.Kind == Scalar || child.list != (n.Kind == List) {
		return nil, ErrShape
	}
	last := n.Children[len(n.Children)-1]
	if n.style == flow {
		separator := ", "
		if f.startsLine(last.entry) {
			separator = "," + f.newline + f.text[f.lineStart(last.entry):last.entry]
		}
		return []splice{{last.end, last.end, separator + child.inline}}, nil
	}
	at := f.nextLine(n.lastUnconditional().end)
	return []splice{{at, at, f.whole(child.block, last.column())}}, nil
}

// lastUnconditional is the last child that no template condition separates from the first.
func (n *Node) lastUnconditional() *Node {
	last := n.Children[0]
	for _, child := range n.Children[1:] {
		between := n.File.text[last.end:max(last.end, child.end)]
		if n.sketched && slices.ContainsFunc(syntax.Action.FindAllString(between, -1), syntax.SilentAction.MatchString) {
			break
		}
		last = child
	}
	return last
}

func (n *Node) remove() []splice {
	f, siblings := n.File, n.Parent.Children
	i := slices.Index(siblings, n)
	switch {
	case len(siblings) == 1 && len(n.Parent.Emitters) == 0:
		return n.Parent.write(content{inline: map[Kind]string{Map: "{}", List: "[]"}[n.Parent.Kind]})
	case n.inFlow() && i > 0:
		return []splice{{siblings[i-1].end, n.end, ""}}
	case n.inFlow():
		return []splice{{n.entry, siblings[1].entry, ""}}
	case f.startsLine(n.entry):
		return []splice{{f.lineStart(n.entry), f.nextLine(n.end), ""}}
	case i+1 < len(siblings) && siblings[i+1].Line() == n.EndLine()+1:
		// The next field takes this one's place after the dash.
		return []splice{{n.entry, siblings[i+1].entry, ""}}
	}
	return []splice{{n.Parent.head, f.lineEnd(n.end), ""}}
}
