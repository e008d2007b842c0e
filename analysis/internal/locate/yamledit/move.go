package yamledit

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Move returns the file's text with this entry at a path below another field of its file.
// The path must be free, or hold nothing. The entry's lines are kept as they are written.
func (n *Node) Move(under *Node, to object.Path) (string, error) {
	if n.Parent == nil || n.IsItem() || len(to) == 0 || n.keyEnd > n.File.lineEnd(n.entry) {
		return "", ErrShape
	}
	target, missing := under.Find(to)
	target = target.Resolved()
	if target.within(n) {
		return "", ErrShape
	}
	var splices []splice
	switch {
	case len(missing) == 0 && target.IsEmpty():
		splices = append(target.setValue(n.Resolved().Data()), n.remove()...)
	case len(missing) == 0 || slices.ContainsFunc(missing, isItem):
		return "", ErrShape
	case target == n.Parent:
		splices = n.rename(missing)
	default:
		added, err := target.insertUnder(missing, n.asEntry(missing.LastKey()))
		if err != nil {
			return "", err
		}
		splices = append(n.remove(), added...)
	}
	return n.File.apply(splices...), nil
}

func isItem(step object.Step) bool { return step.Item }

func (n *Node) within(other *Node) bool {
	return n != nil && (n == other || n.Parent.within(other))
}

// rename puts a chain of keys in the place of the entry's key.
func (n *Node) rename(keys object.Path) []splice {
	f, last := n.File, len(keys)-1
	if last == 0 {
		quotes := map[byte]style{'"': doubleQuoted, '\'': singleQuoted}[f.text[n.entry]]
		return []splice{{n.entry, n.keyEnd, n.encoder().scalar(keys[0].Key, quotes)}}
	}
	entry := n.encoder().nested(keys[:last], n.asEntry(keys[last].Key))
	if n.inFlow() {
		return []splice{{n.entry, n.end, entry.inline}}
	}
	return []splice{{n.entry, f.lineEnd(n.end), f.continuedLines(entry.block, n.column())}}
}

// asEntry is the entry under another key.
func (n *Node) asEntry(key string) content {
	f, e := n.File, n.encoder()
	entry := e.entry(key, e.content(n.Resolved().Data()))
	name := e.scalar(key, plain)
	if n.inFlow() {
		entry.inline = name + f.text[n.keyEnd:n.end]
		return entry
	}
	entry.block = []string{name + f.text[n.keyEnd:f.lineEnd(n.entry)]}
	for number := n.Line() + 1; number <= n.EndLine(); number++ {
		line := f.Line(number)
		entry.block = append(entry.block, line[min(indentOf(line), n.column()):])
	}
	if n.Kind == Scalar && n.Line() == n.EndLine() && n.style != plain && !n.isBlockString() {
		entry.inline = name + ": " + strings.TrimSpace(n.Raw())
	}
	return entry
}
