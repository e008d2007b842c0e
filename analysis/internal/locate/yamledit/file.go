// Package yamledit knows where each field of a YAML file is written, and changes
// one field while it leaves the bytes of the rest alone.
package yamledit

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// File is a text with the position of every field in it.
type File struct {
	// Documents holds the root of each document, and of each define block of a template.
	Documents []*Node

	// text always ends with a line break, which is not the file's own if unterminated is set.
	text         string
	unterminated bool
	newline      string
	lineStarts   []int
	template     bool
}

// Parse reads YAML or JSON. Text that does not parse is read by its indentation, as a template is.
func Parse(text string) *File {
	f := newFile(text)
	f.Documents = f.parse(f.lineStarts[0], len(f.text))
	return f
}

// ParseTemplate reads a Go template of YAML by its indentation, with every branch switched on.
func ParseTemplate(text string) *File {
	f := newFile(text)
	f.template = true
	f.Documents = f.outline(f.lineStarts[0], len(f.text))
	return f
}

// Reparse reads another text in the way that this file was read.
func (f *File) Reparse(text string) *File {
	if f.template {
		return ParseTemplate(text)
	}
	return Parse(text)
}

func newFile(text string) *File {
	f := &File{text: text, newline: "\n", lineStarts: []int{len(text) - len(strings.TrimPrefix(text, byteOrderMark))}}
	if first := strings.IndexByte(text, '\n'); first > 0 && text[first-1] == '\r' {
		f.newline = "\r\n"
	}
	if !strings.HasSuffix(text, "\n") {
		f.text, f.unterminated = text+f.newline, true
	}
	for offset := range len(f.text) {
		if f.text[offset] == '\n' {
			f.lineStarts = append(f.lineStarts, offset+1)
		}
	}
	return f
}

// Text is the text that was parsed.
func (f *File) Text() string { return f.apply() }

// Lines counts the lines.
func (f *File) Lines() int { return len(f.lineStarts) - 1 }

// Line returns a line without its ending, or "" if there is none. Lines count from 1.
func (f *File) Line(number int) string {
	if number < 1 || number > f.Lines() {
		return ""
	}
	start := f.lineStarts[number-1]
	return f.text[start:f.lineEnd(start)]
}

// At returns the innermost field that covers a line, or nil.
func (f *File) At(line int) *Node { return innermost(f.Documents, line) }

// Innermost is like At, and goes on into a block string that holds YAML.
func (f *File) Innermost(line int) *Node {
	node := f.At(line)
	if inner := innermost(node.Inside(), line); inner != nil && inner.Parent != nil {
		return inner
	}
	return node
}

func innermost(nodes []*Node, line int) *Node {
	var found *Node
	for ; ; nodes = found.Children {
		i := slices.IndexFunc(nodes, func(n *Node) bool { return n.Line() <= line && line <= n.EndLine() })
		if i < 0 {
			return found
		}
		found = nodes[i]
	}
}

func (f *File) lineOf(offset int) int {
	after, _ := slices.BinarySearch(f.lineStarts, offset+1)
	return min(max(after, 1), f.Lines())
}

func (f *File) lineStart(offset int) int { return f.lineStarts[f.lineOf(offset)-1] }

// nextLine is the start of the line after the one that holds offset.
func (f *File) nextLine(offset int) int { return f.lineStarts[f.lineOf(offset)] }

// lineEnd is where the ending of the line that holds offset starts.
func (f *File) lineEnd(offset int) int {
	end := f.nextLine(offset) - 1
	if end > 0 && f.text[end-1] == '\r' {
		end--
	}
	return end
}

func (f *File) column(offset int) int {
	return utf8.RuneCountInString(f.text[f.lineStart(offset):offset])
}

func (f *File) startsLine(offset int) bool {
	return strings.TrimSpace(f.text[f.lineStart(offset):offset]) == ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
