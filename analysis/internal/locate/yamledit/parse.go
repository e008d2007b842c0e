package yamledit

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// parser adds offsets to the nodes of the YAML library, which knows only where each one starts.
type parser struct {
	*File
	limit int
	// starts holds the start of each line as the library counts them.
	starts  []int
	anchors map[*yaml.Node]*Node
	// last is the position that was looked up last, from which a long line is read on.
	last struct{ line, column, offset int }
}

// parse reads the documents in a range of whole lines.
func (f *File) parse(from, to int) (documents []*Node) {
	if to <= from {
		return nil
	}
	p := parser{File: f, limit: to, starts: libraryLines(f.text[from:to], from), anchors: map[*yaml.Node]*Node{}}
	decoder := yaml.NewDecoder(strings.NewReader(f.text[from:to]))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			return f.outline(from, to)
		}
		if content := document.Content[0]; content.Kind != yaml.ScalarNode || content.Value != "" {
			root := &Node{File: f, head: p.offset(content)}
			p.fill(root, content)
			root.entry = root.start
			documents = append(documents, root)
		}
	}
}

// libraryLines returns the start of each line as the YAML library counts them, which knows more line breaks than git.
func libraryLines(text string, base int) []int {
	starts := []int{base}
	for i, r := range text {
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) && !strings.HasPrefix(text[i:], "\r\n") {
			starts = append(starts, base+i+utf8.RuneLen(r))
		}
	}
	return starts
}

func (p *parser) offset(source *yaml.Node) int {
	at := &p.last
	if at.line != source.Line || at.column > source.Column {
		at.line, at.column, at.offset = source.Line, 1, p.starts[min(source.Line, len(p.starts))-1]
	}
	for ; at.column < source.Column && at.offset < p.limit; at.column++ {
		_, size := utf8.DecodeRuneInString(p.text[at.offset:])
		at.offset += size
	}
	return min(at.offset, p.limit-1)
}

// skipBlank passes white space and comments.
func (p *parser) skipBlank(at int) int {
	for ; at < p.limit-1; at++ {
		switch p.text[at] {
		case ' ', '\t', '\r', '\n':
		case '#':
			at = p.nextLine(at) - 1
		default:
			return at
		}
	}
	return p.limit - 1
}

// skipProperties passes the anchor and the tag of a node.
func (p *parser) skipProperties(n *Node, source *yaml.Node) {
	for _, has := range []bool{source.Anchor != "", source.Style&yaml.TaggedStyle != 0} {
		next := p.skipBlank(n.head)
		if !has || strings.IndexByte("&!", p.text[next]) < 0 {
			continue
		}
		end := next + strings.IndexAny(p.text[next:], " \t\r\n,]}")
		if p.text[next] == '!' {
			n.tag = splice{start: max(n.head, next-1, p.lineStart(next)), end: end}
		}
		n.head = end
	}
}

// fill reads the value of a node whose head is set.
func (p *parser) fill(n *Node, source *yaml.Node) {
	if source.Anchor != "" {
		p.anchors[source] = n
	}
	p.skipProperties(n, source)
	n.start = p.skipBlank(n.head)
	switch source.Kind {
	case yaml.AliasNode:
		n.alias, n.end = p.anchors[source.Alias], min(n.start+len("*"+source.Value), p.limit-1)
	case yaml.MappingNode:
		n.Kind = Map
		p.fillCollection(n, source, p.addEntries)
	case yaml.SequenceNode:
		n.Kind = List
		p.fillCollection(n, source, p.addItems)
	default:
		p.fillScalar(n, source)
	}
}

func (p *parser) fillCollection(n *Node, source *yaml.Node, addChildren func(*Node, *yaml.Node)) {
	n.end = n.start
	if source.Style&yaml.FlowStyle != 0 {
		n.style = flow
	}
	addChildren(n, source)
	if n.style == flow && strings.IndexByte("[{", p.text[n.start]) >= 0 {
		n.end = p.skipBlank(max(n.end, n.start+1))
		if p.text[n.end] == ',' {
			n.end = p.skipBlank(n.end + 1)
		}
		n.end = min(n.end+1, p.limit-1)
	}
}

func (p *parser) addEntries(n *Node, source *yaml.Node) {
	for i := 0; i+1 < len(source.Content); i += 2 {
		key := &Node{File: p.File, Parent: n, head: p.offset(source.Content[i])}
		child := &Node{File: p.File, Parent: n, entry: key.head}
		key.entry = key.head
		p.fill(key, source.Content[i])
		child.Key, child.keyEnd, child.head = key.Str(), key.end, key.end
		if colon := p.skipBlank(key.end); p.text[colon] == ':' {
			child.head = colon + 1
		}
		p.fill(child, source.Content[i+1])
		n.Children, n.end = append(n.Children, child), child.end
	}
}

func (p *parser) addItems(n *Node, source *yaml.Node) {
	for _, item := range source.Content {
		child := &Node{File: p.File, Parent: n, entry: p.skipBlank(n.end)}
		child.head = min(child.entry+len("-"), p.limit-1)
		if n.style == flow {
			child.entry = p.offset(item)
			child.head = child.entry
		}
		p.fill(child, item)
		n.Children, n.end = append(n.Children, child), child.end
	}
}

func (p *parser) fillScalar(n *Node, source *yaml.Node) {
	n.Value = source.Value
	switch {
	case source.Style&yaml.DoubleQuotedStyle != 0:
		n.style, n.end = doubleQuoted, n.start+quotedLength(p.text[n.start:p.limit-1])
	case source.Style&yaml.SingleQuotedStyle != 0:
		n.style, n.end = singleQuoted, n.start+quotedLength(p.text[n.start:p.limit-1])
	case source.Style&yaml.LiteralStyle != 0:
		n.style, n.end = literal, p.blockEnd(n)
	case source.Style&yaml.FoldedStyle != 0:
		n.style, n.end = folded, p.blockEnd(n)
	case n.Value == "":
		n.start, n.end = n.head, n.head
	default:
		n.end = p.wordsEnd(n.start, n.Value)
	}
}

// wordsEnd finds the end of text that is written from an offset on, with any white space between its words.
func (p *parser) wordsEnd(at int, text string) int {
	for word := range strings.FieldsSeq(text) {
		if i := strings.Index(p.text[at:p.limit], word); i >= 0 {
			at += i + len(word)
		}
	}
	return at
}

func (p *parser) blockEnd(n *Node) int {
	end := p.lineEnd(p.wordsEnd(p.lineEnd(n.start), n.Value))
	// The blank lines after a block belong to it if its header keeps them.
	kept := len(n.Value) - len(strings.TrimRight(n.Value, "\n"))
	for ; kept > 1 && p.nextLine(end) < p.limit; kept-- {
		end = p.lineEnd(p.nextLine(end))
	}
	return end
}

// quotedLength measures the quoted string that text starts with.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[0] == '"' && text[i] == '\\', text[0] == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	return len(text)
}
