package yamledit

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// splice replaces a range of the text.
type splice struct {
	start, end int
	text       string
}

// apply returns the text with splices that do not overlap.
func (f *File) apply(splices ...splice) string {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start + a.end - b.start - b.end })
	var text strings.Builder
	done := 0
	for _, s := range splices {
		text.WriteString(f.text[done:max(done, s.start)])
		text.WriteString(s.text)
		done = max(done, s.end)
	}
	text.WriteString(f.text[done:])
	// The ending that was added to the last line goes again, unless an edit reached the end of the file.
	if f.unterminated && done < len(f.text) {
		return strings.TrimSuffix(text.String(), f.newline)
	}
	return text.String()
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
	sameEnding := text[len(body):] == n.Value[len(strings.TrimRight(n.Value, "\n")):]
	if first >= n.end || !sameEnding || strings.TrimLeft(body, " \t\n") != body {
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
	if n.inFlow() || (n.Parent == nil && n.style == flow) {
		c.block = nil
	}
	written, blockCollection := n.start < n.end, n.Kind != Scalar && n.style != flow
	switch {
	case len(c.block) > 1 && n.IsEmpty() && n.end < f.lineEnd(n.end):
		// The rest of the line must stay where it is, as it does below. After the last new line,
		// it could become part of a block string.
	case len(c.block) == 0 && written && (!blockCollection || n.Parent == nil || n.IsItem()):
		return []splice{{n.start, n.end, c.inline}}
	case len(c.block) > 0 && (n.Parent == nil || (n.IsItem() && f.text[n.head-1] == '-')):
		if !written {
			return []splice{{n.head, n.head, " " + f.continuedLines(c.block, f.column(n.head)+1)}}
		}
		return []splice{{n.start, n.end, f.continuedLines(c.block, f.column(n.start))}}
	}
	inline, below := " "+c.inline, ""
	if len(c.block) > 0 {
		inline, below = "", f.wholeLines(c.block, n.column()+2)
	}
	if after := f.nextLine(n.head); n.start >= after {
		return []splice{{n.head, n.head, inline}, {f.lineStart(n.start), f.nextLine(n.end), below}}
	}
	return []splice{{n.head, n.end, inline}, {f.nextLine(n.end), f.nextLine(n.end), below}}
}

// wholeLines writes lines with their indentation and endings.
func (f *File) wholeLines(lines []string, indent int) string {
	return strings.Join(indented(lines, indent), f.newline) + f.newline
}

// continuedLines writes lines of which the first goes on from a column, and the last has no ending.
func (f *File) continuedLines(lines []string, column int) string {
	return strings.Join(indented(lines, column), f.newline)[column:]
}

// insertUnder adds an entry whose key is the last of some missing keys.
func (n *Node) insertUnder(missing object.Path, entry content) ([]splice, error) {
	if slices.ContainsFunc(missing, isItem) {
		return nil, ErrShape
	}
	return n.insert(n.encoder().nested(missing[:len(missing)-1], entry))
}

// insert adds an entry or an item.
func (n *Node) insert(child content) ([]splice, error) {
	f := n.File
	if n.IsEmpty() || (n.outlined && (n.Value == "{}" || n.Value == "[]")) {
		brackets := map[bool]string{false: "{}", true: "[]"}[child.list]
		if len(n.Emitters) > 0 {
			return []splice{{f.nextLine(n.head), f.nextLine(n.head), f.wholeLines(child.block, n.column()+2)}}, nil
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
	return []splice{{at, at, f.wholeLines(child.block, last.column())}}, nil
}

// lastUnconditional is the last child that no template condition separates from the first.
func (n *Node) lastUnconditional() *Node {
	last := n.Children[0]
	for _, child := range n.Children[1:] {
		actions := syntax.Action.FindAllString(n.File.text[last.end:max(last.end, child.end)], -1)
		if n.outlined && slices.ContainsFunc(actions, syntax.SilentAction.MatchString) {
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
