package object

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// ErrNotObject is wrapped by the error for a document that is no Kubernetes object.
var ErrNotObject = errors.New("not a Kubernetes object")

// DecodeError is a fault at a line of the decoded text.
type DecodeError struct {
	Line int
	Err  error
}

func (e *DecodeError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *DecodeError) Unwrap() error { return e.Err }

// Duplicate is a key that one map has twice. The later value wins.
type Duplicate struct {
	Path Path
	// FirstLine and Line count from the start of the decoded text.
	FirstLine, Line int
}

// Document is one document of a YAML stream, read as Kubernetes reads it.
type Document struct {
	// Line is the first line that holds content.
	Line       int
	JSON       []byte
	Duplicates []Duplicate
}

// Documents reads YAML or JSON up to its first fault, and leaves out empty documents. An error is a *DecodeError.
func Documents(content []byte) ([]Document, error) {
	var documents []Document
	for document, err := range EachDocument(content) {
		if err != nil {
			return documents, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

// EachDocument is Documents for a reader that goes on after a fault.
func EachDocument(content []byte) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		if err := CheckBounds(content); err != nil {
			yield(Document{}, err)
			return
		}
		for _, part := range splitDocuments(tree.Text(content)) {
			document, err := part.read()
			if err == nil {
				err = document.checkNesting()
			}
			if string(document.JSON) != "null" && !yield(document, err) {
				return
			}
		}
	}
}

// Objects returns the document's object, or the items of a List. An error is a *DecodeError.
func (d Document) Objects(origin Origin) ([]*Object, error) {
	if origin.Template == "" {
		origin.Line = d.Line
	}
	if err := d.checkNesting(); err != nil {
		return nil, err
	}
	whole, err := fromJSON(d.JSON, origin)
	if err != nil {
		return nil, &DecodeError{Line: d.Line, Err: err}
	}
	if !strings.HasSuffix(whole.Kind, "List") || !whole.Get("items").Written() {
		whole.Duplicates = d.Duplicates
		return []*Object{whole}, nil
	}
	var objects []*Object
	for _, item := range whole.Get("items").Items() {
		listed, err := Document{Line: d.Line, JSON: item.JSON()}.Objects(origin)
		if err != nil {
			return nil, err
		}
		for _, duplicate := range d.Duplicates {
			if len(listed) == 1 && duplicate.Path.HasPrefix(item.Path()) {
				duplicate.Path = duplicate.Path[len(item.Path()):]
				listed[0].Duplicates = append(listed[0].Duplicates, duplicate)
			}
		}
		objects = append(objects, listed...)
	}
	return objects, nil
}

// Decode reads text in which every document must be an object. An error is a *DecodeError.
func Decode(content []byte, origin Origin) ([]*Object, error) {
	documents, err := Documents(content)
	if err != nil {
		return nil, err
	}
	var objects []*Object
	for _, document := range documents {
		more, err := document.Objects(origin)
		if err != nil {
			return nil, err
		}
		objects = append(objects, more...)
	}
	return objects, nil
}

// part is the text of one document.
type part struct {
	text []byte
	// linesBefore counts the lines of earlier documents; contentLine is 0 if it holds only comments.
	linesBefore, contentLine int
}

func splitDocuments(text []byte) []part {
	var parts []part
	var current part
	start, offset, number := 0, 0, 0
	finish := func() {
		if current.contentLine > 0 {
			current.text = text[start:offset]
			parts = append(parts, current)
		}
		start, current = offset, part{linesBefore: number}
	}
	for line := range bytes.Lines(text) {
		rest, separator := bytes.CutPrefix(line, []byte("---"))
		if separator && (len(rest) == 0 || rest[0] <= ' ' || rest[0] == '#') {
			finish()
			start += len("---")
		} else {
			rest = line
		}
		number++
		offset += len(line)
		if current.contentLine == 0 {
			if rest = bytes.TrimSpace(rest); len(rest) > 0 && rest[0] != '#' && line[0] != '%' && string(rest) != "..." {
				current.contentLine = number
			}
		}
	}
	finish()
	return parts
}

var lineInError = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

var conflictMarker = regexp.MustCompile(`(?m)^<{7} `)

func (p part) read() (Document, error) {
	encoded, err := yaml.YAMLToJSONStrict(p.text)
	if err == nil {
		return Document{Line: p.contentLine, JSON: encoded}, nil
	}
	if encoded, err = yaml.YAMLToJSON(p.text); err != nil {
		return Document{}, p.syntaxError(err)
	}
	document := Document{Line: p.contentLine, JSON: encoded}
	var root yamlnodes.Node
	if yamlnodes.Unmarshal(p.text, &root) == nil && len(root.Content) > 0 {
		document.Duplicates = findDuplicates(root.Content[0], nil, p.linesBefore)
	}
	return document, nil
}

func (p part) syntaxError(err error) error {
	if at := conflictMarker.FindIndex(p.text); at != nil {
		return &DecodeError{Line: p.linesBefore + 1 + bytes.Count(p.text[:at[0]], []byte("\n")), Err: errors.New("a merge conflict is left unresolved")}
	}
	match := lineInError.FindStringSubmatch(err.Error())
	line := p.contentLine
	if number, err := strconv.Atoi(match[1]); err == nil {
		line = p.linesBefore + number
	}
	message := err.Error()[len(match[0]):]
	if match[1] != "" && (message == "did not find expected key" || message == "did not find expected '-' indicator") {
		// For these the library counts lines from 0.
		line++
	}
	if strings.HasPrefix(message, "invalid map key") || strings.HasPrefix(message, "unsupported map key") {
		// The library prints the key, which is the file's content and could be a secret.
		message = "a map is used as a key, as when `{{ }}` is left unquoted"
	}
	if name, unknown := strings.CutPrefix(message, "unknown anchor '"); unknown {
		// The library gives no line, and quotes what could be a password that starts with a star.
		name, _, _ = strings.Cut(name, "'")
		message = "an alias (`*`) names an anchor that its document does not define before it"
		line = p.lineOfAlias(name)
	}
	return &DecodeError{Line: line, Err: errors.New(message)}
}

func (p part) lineOfAlias(name string) int {
	alias := regexp.MustCompile(`(?m)^[^#\n]*(^|[\s\[{,])\*` + regexp.QuoteMeta(name) + `([^\w-]|$)`)
	if at := alias.FindIndex(p.text); at != nil {
		return p.linesBefore + 1 + bytes.Count(p.text[:at[1]-1], []byte("\n"))
	}
	return p.contentLine
}

func findDuplicates(node *yamlnodes.Node, path Path, linesBefore int) []Duplicate {
	var found []Duplicate
	switch node.Kind {
	case yamlnodes.SequenceNode:
		for i, item := range node.Content {
			found = append(found, findDuplicates(item, path.Join(Step{Item: true, Index: i}), linesBefore)...)
		}
	case yamlnodes.MappingNode:
		firstLines := map[string]int{}
		for i := 0; i+1 < len(node.Content); i += 2 {
			key := node.Content[i]
			if first, seen := firstLines[key.Value]; seen && key.Tag != "!!merge" {
				found = append(found, Duplicate{Path: path.Child(key.Value), FirstLine: linesBefore + first, Line: linesBefore + key.Line})
			} else {
				firstLines[key.Value] = key.Line
			}
			found = append(found, findDuplicates(node.Content[i+1], path.Child(key.Value), linesBefore)...)
		}
	}
	return found
}
