package object

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// ErrNotObject is wrapped by the error for a document that is not a Kubernetes object.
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
	// Equal is set when both have the same value, so that nothing is lost.
	Equal bool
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
	return ObjectsOf(documents, origin)
}

// ObjectsOf returns the objects of documents, each of which must hold some. An error is a *DecodeError.
func ObjectsOf(documents []Document, origin Origin) (objects []*Object, _ error) {
	for _, document := range documents {
		more, err := document.Objects(origin)
		if err != nil {
			return nil, err
		}
		objects = append(objects, more...)
	}
	return objects, nil
}

// FirstDocument returns the first document of a YAML text. It does not exist if there is none, or it does not parse.
func FirstDocument(content []byte) Node {
	if documents, _ := Documents(content); len(documents) > 0 {
		return WrapJSON(documents[0].JSON)
	}
	return Node{}
}
