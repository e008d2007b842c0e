package yamledit

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

var (
	defineAction = regexp.MustCompile(`^\s*\{\{-?\s*define\b`)
	indentCall   = regexp.MustCompile(`indent\s+(\d+)`)
	entryStart   = regexp.MustCompile(`^("[^"]*"|'[^']*'|[^\s"'#\[{][^#]*?) *:(?:\s|$)`)
	blockHeader  = regexp.MustCompile(`^[|>][-+\d]*$`)
)

// The bytes that stand for actions in a masked text: for those that print nothing, and for the others.
const (
	silent  = "\x01"
	writing = "\x02"
)

// outliner reads text by its indentation. It accepts anything.
type outliner struct {
	*File
	// masked is the text from base on with its actions blanked out, so that their quotes and colons do not count.
	masked    string
	base      int
	documents []*Node
	// open holds the document and the fields in it that a deeper line would belong to.
	open []*Node
}

func (f *File) outline(from, to int) []*Node {
	o := outliner{File: f, base: from, masked: syntax.Action.ReplaceAllStringFunc(f.text[from:to], mask)}
	for start := from; start < to; start = f.nextLine(start) {
		o.readLine(start, f.lineEnd(start))
	}
	return o.documents
}

func mask(action string) string {
	if syntax.SilentAction.MatchString(action) {
		return strings.Repeat(silent, len(action))
	}
	return strings.Repeat(writing, len(action))
}

func (o *outliner) readLine(start, end int) {
	line := o.masked[start-o.base : end-o.base]
	content := strings.TrimLeft(line, " \t"+silent)
	at := end - len(content)
	switch {
	case strings.HasPrefix(line, "---") || defineAction.MatchString(o.text[start:end]):
		o.open = nil
	case content == "":
	case o.continuesBlock(at):
		o.extend(end)
	case content[0] == '#':
	case strings.Trim(content, " \t"+silent+writing) == "":
		o.addEmitter(at, end)
	default:
		o.addFields(at, end)
	}
}

func (o *outliner) top() *Node { return o.open[len(o.open)-1] }

func (o *outliner) continuesBlock(at int) bool {
	return len(o.open) > 1 && o.top().style == literal && o.column(at) > o.top().column()
}

// extend makes all open fields end at an offset.
func (o *outliner) extend(end int) {
	for _, n := range o.open {
		n.end = end
	}
}

// depthAt returns how many of the open fields hold content that starts at a column.
func (o *outliner) depthAt(column int, item bool) int {
	depth := len(o.open)
	for ; depth > 1; depth-- {
		n := o.open[depth-1]
		// A list can be level with its key.
		levelList := item && n.column() == column && !n.IsItem() && (n.Kind == List || n.IsEmpty())
		if n.column() < column || levelList {
			break
		}
	}
	return depth
}

// addEmitter records a line that holds only actions, on the field that their output would be indented under.
func (o *outliner) addEmitter(at, end int) {
	if len(o.open) == 0 {
		return
	}
	column := o.column(at)
	if call := indentCall.FindStringSubmatch(o.text[at:end]); call != nil {
		column, _ = strconv.Atoi(call[1])
	}
	o.open = o.open[:o.depthAt(column, true)]
	o.top().Emitters = append(o.top().Emitters, o.lineOf(at))
	o.extend(end)
}

// addFields reads the dashes and the key that a line starts with, and the value after them.
func (o *outliner) addFields(at, end int) {
	var last *Node
	for {
		content := o.masked[at-o.base : end-o.base]
		if content == "-" || strings.HasPrefix(content, "- ") {
			last = o.add(List, at, at+1)
			at = end - len(strings.TrimLeft(content[1:], " "))
			continue
		}
		if match := entryStart.FindStringSubmatch(content); match != nil {
			last = o.add(Map, at, at+len(strings.TrimRight(match[0], " \t")))
			last.keyEnd = at + len(match[1])
			last.Key = strings.Trim(o.text[at:last.keyEnd], `"'`)
		}
		break
	}
	if last != nil {
		o.readValue(last, end)
		o.extend(last.end)
	}
}

func (o *outliner) add(kind Kind, entry, head int) *Node {
	if len(o.open) == 0 {
		o.open = []*Node{{File: o.File, outlined: true, entry: entry, head: entry}}
		o.documents = append(o.documents, o.top())
	}
	o.open = o.open[:o.depthAt(o.column(entry), kind == List)]
	parent := o.top()
	if len(parent.Children) == 0 {
		parent.Kind, parent.start, parent.Value, parent.style = kind, entry, "", plain
	}
	n := &Node{
		File: o.File, Parent: parent, outlined: true,
		entry: entry, keyEnd: entry, head: head, start: head, end: head,
	}
	parent.Children = append(parent.Children, n)
	o.open = append(o.open, n)
	return n
}

func (o *outliner) readValue(n *Node, end int) {
	value := strings.TrimLeft(o.masked[n.head-o.base:end-o.base], " \t")
	start := end - len(value)
	quoted := value != "" && (value[0] == '"' || value[0] == '\'')
	if quoted {
		value = value[:quotedLength(value)]
	} else if comment := strings.Index(" "+value, " #"); comment >= 0 {
		value = value[:comment]
	}
	value = strings.TrimRight(value, " \t")
	if strings.Trim(value, silent+" ") == "" {
		return
	}
	n.start, n.end = start, start+len(value)
	n.Value = n.Raw()
	switch {
	case blockHeader.MatchString(value):
		n.style, n.Value = literal, ""
	case quoted && value[0] == '"':
		n.style, n.Value = doubleQuoted, strings.Trim(n.Value, `"`)
	case quoted:
		n.style, n.Value = singleQuoted, strings.Trim(n.Value, `'`)
	}
}

// Templated reports whether the value is a scalar with a template action or a variable in it.
func (n *Node) Templated() bool {
	if n = n.Resolved(); n == nil {
		return false
	}
	if n.Kind == Scalar {
		return len(n.Emitters) > 0 || strings.Contains(n.Raw(), "{{") || strings.Contains(n.Raw(), "${")
	}
	// YAML reads an action without quotes as a map in a map.
	return strings.HasPrefix(n.Raw(), "{{")
}
