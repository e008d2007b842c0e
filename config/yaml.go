package config

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/config/spelling"
)

// maxFileSize bounds a configuration file.
const maxFileSize = 1 << 20

// ParseError is a fault in a configuration file.
type ParseError struct {
	// Line counts from 1.
	Line    int
	Message string
}

func (e *ParseError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

func errorAt(node *yaml.Node, format string, args ...any) error {
	return &ParseError{Line: node.Line, Message: fmt.Sprintf(format, args...)}
}

// decodeStrict decodes data over target, refusing unknown keys and values that fail their check.
func decodeStrict(data []byte, target any, checks checker) error {
	root, err := singleDocument(data)
	if err != nil || root == nil {
		return err
	}
	if err := checks.walk(root, reflect.TypeOf(target).Elem(), "the file", ""); err != nil {
		return err
	}
	return libraryError(root.Decode(target))
}

// singleDocument returns the file's one document, or nil if it has none.
func singleDocument(data []byte) (*yaml.Node, error) {
	if len(data) > maxFileSize {
		return nil, &ParseError{Line: 1, Message: "the file is larger than the limit of " + Size(maxFileSize).String()}
	}
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, libraryError(err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, errorAt(document.Content[0], "a second document starts here; the file holds only one")
		default:
			root = document.Content[0]
			// Decoding without a type lets the library refuse cycles, alias growth and repeated keys.
			if err := root.Decode(new(any)); err != nil {
				return nil, libraryError(err)
			}
		}
	}
}

var libraryLine = regexp.MustCompile(`line (\d+): (.*)`)

func libraryError(err error) error {
	if err == nil {
		return nil
	}
	match := libraryLine.FindStringSubmatch(err.Error())
	if match == nil {
		return &ParseError{Line: 1, Message: strings.TrimPrefix(err.Error(), "yaml: ")}
	}
	line, _ := strconv.Atoi(match[1])
	return &ParseError{Line: line, Message: match[2]}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

type keyValue struct{ key, value *yaml.Node }

// entries lists a mapping's entries, with those that merge keys bring in.
func entries(node *yaml.Node) []keyValue {
	node = resolve(node)
	var all []keyValue
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			all = append(all, entries(item)...)
		}
		return all
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].ShortTag() == "!!merge" {
			all = append(all, entries(pair[1])...)
		} else {
			all = append(all, keyValue{resolve(pair[0]), pair[1]})
		}
	}
	return all
}

// walk checks node against the Go type it is to become. The name is for messages,
// and check is the field's `check` tag, which applies to each scalar beneath it.
func (c checker) walk(node *yaml.Node, typ reflect.Type, name, check string) error {
	node = resolve(node)
	switch {
	case isNull(node):
		return nil
	case typ.Kind() == reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return errorAt(node, "%s must be a list", name)
		}
		for _, item := range node.Content {
			if err := c.walk(item, typ.Elem(), "each item of "+name, check); err != nil {
				return err
			}
		}
		return nil
	case typ.Kind() != reflect.Struct && typ.Kind() != reflect.Map:
		return c.scalar(node, typ, name, check)
	case node.Kind != yaml.MappingNode:
		return errorAt(node, "%s must hold keys with values", name)
	case typ.Kind() == reflect.Map:
		return c.walkMap(node, typ, check)
	}
	return c.walkStruct(node, typ)
}

func (c checker) walkMap(node *yaml.Node, typ reflect.Type, check string) error {
	for _, e := range entries(node) {
		if check == "ruleLevel" {
			if err := c.rule(e.key.Value); err != nil {
				return errorAt(e.key, "%v", err)
			}
		}
		if err := c.walk(e.value, typ.Elem(), "`"+e.key.Value+"`", check); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) walkStruct(node *yaml.Node, typ reflect.Type) error {
	fields := map[string]reflect.StructField{}
	for field := range typ.Fields() {
		if key := field.Tag.Get("yaml"); key != "" && key != "-" {
			fields[key] = field
		}
	}
	for _, e := range entries(node) {
		field, known := fields[e.key.Value]
		if !known {
			return errorAt(e.key, "unknown key `%s`; the nearest known key is `%s`",
				e.key.Value, spelling.Closest(e.key.Value, slices.Sorted(maps.Keys(fields))))
		}
		if err := c.walk(e.value, field.Type, "`"+e.key.Value+"`", field.Tag.Get("check")); err != nil {
			return err
		}
	}
	value := reflect.New(typ).Interface()
	whole, ok := value.(interface{ validate() error })
	if !ok {
		return nil
	}
	if err := node.Decode(value); err != nil {
		return libraryError(err)
	}
	if err := whole.validate(); err != nil {
		return errorAt(node, "%v", err)
	}
	return nil
}

func (c checker) scalar(node *yaml.Node, typ reflect.Type, name, check string) error {
	if node.Kind != yaml.ScalarNode {
		return errorAt(node, "%s must be a single value", name)
	}
	value := reflect.New(typ)
	err := node.Decode(value.Interface())
	if err != nil || (value.Elem().CanInt() && value.Elem().Int() < 0) {
		return errorAt(node, "%s must be %s, not `%s`", name, describe(typ), node.Value)
	}
	if err := c.value(check, node.Value); err != nil {
		return errorAt(node, "%s: %v", name, err)
	}
	return nil
}

func describe(typ reflect.Type) string {
	switch {
	case typ == reflect.TypeFor[time.Duration]():
		return "a duration such as 90s"
	case reflect.PointerTo(typ).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a size such as 20MiB"
	case typ.Kind() == reflect.Bool:
		return "true or false"
	case typ.Kind() == reflect.Int, typ.Kind() == reflect.Int64:
		return "a whole number, zero or more"
	}
	return "text"
}
