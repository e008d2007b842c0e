package yamledit

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// content is a value to write, in both styles.
type content struct {
	// inline fits on one line, also between brackets.
	inline string
	// block holds the lines of a map or list, indented from 0, and is empty for anything else.
	block []string
	list  bool
	// literal holds the lines of a text that reads better as a block scalar.
	literal []string
}

// encoder writes values. One for JSON quotes every string.
type encoder struct{ json bool }

// encoder follows the style of the keys around a field.
func (n *Node) encoder() encoder {
	for ; n != nil; n = n.Parent {
		if n.Kind == Map && len(n.Children) > 0 {
			return encoder{json: n.style == flow && n.File.text[n.Children[0].entry] == '"'}
		}
	}
	return encoder{}
}

func (e encoder) content(value any) content {
	node := object.Wrap(value)
	c := content{list: node.IsList()}
	var parts []content
	switch {
	case node.IsMap():
		for key, field := range node.Fields() {
			parts = append(parts, e.entry(key, e.content(field.Value)))
		}
	case node.IsList():
		for _, item := range node.Items() {
			parts = append(parts, asItem(e.content(item.Value)))
		}
	default:
		return content{inline: e.scalar(value, plain), literal: e.literal(node.Str())}
	}
	var inline []string
	for _, part := range parts {
		inline, c.block = append(inline, part.inline), append(c.block, part.block...)
	}
	c.inline = "{" + strings.Join(inline, ", ") + "}"
	if c.list {
		c.inline = "[" + strings.Join(inline, ", ") + "]"
	}
	return c
}

// wholeLines matches text that a block scalar holds with no indicator: full lines, of which the first is not indented.
var wholeLines = regexp.MustCompile(`^[!-~][ -~]*\n(?:\n*[ -~]*[!-~]\n)*$`)

func (e encoder) literal(text string) []string {
	if e.json || !wholeLines.MatchString(text) {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// entry writes a key with its value. Its inline form has no braces.
func (e encoder) entry(key string, value content) content {
	name := e.scalar(key, plain) + ":"
	entry := content{inline: name + " " + value.inline}
	entry.block = []string{entry.inline}
	if len(value.block) > 0 {
		entry.block = append([]string{name}, indented(value.block, 2)...)
	} else if len(value.literal) > 0 {
		entry.block = append([]string{name + " |"}, indented(value.literal, 2)...)
	}
	return entry
}

// nested puts an entry under further keys.
func (e encoder) nested(keys object.Path, entry content) content {
	for _, step := range slices.Backward(keys) {
		entry = e.entry(step.Key, content{inline: "{" + entry.inline + "}", block: entry.block})
	}
	return entry
}

// asItem writes a list item. Its inline form has no brackets.
func asItem(value content) content {
	item := content{inline: value.inline, block: []string{"- " + value.inline}, list: true}
	if len(value.block) > 0 {
		item.block = append([]string{"- " + value.block[0]}, indented(value.block[1:], 2)...)
	}
	return item
}

func indented(lines []string, by int) []string {
	shifted := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			shifted[i] = strings.Repeat(" ", by) + line
		}
	}
	return shifted
}

var plainText = regexp.MustCompile(`^(?:[\w/.$(]|--?\w)[\w/.$()@=+:* -]*$`)

// scalar writes a value in the wanted quotes, if it is a string that they can hold.
func (e encoder) scalar(value any, wanted style) string {
	text, isString := value.(string)
	switch {
	case !isString || e.json || wanted == doubleQuoted:
	case wanted == singleQuoted && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case plainText.MatchString(text):
		// The library quotes what any version of YAML would read as something else.
		if written, err := yaml.Marshal(text); err == nil && string(written) == text+"\n" {
			return text
		}
	}
	var encoded bytes.Buffer
	writer := json.NewEncoder(&encoded)
	writer.SetEscapeHTML(false)
	// A scalar of JSON types encodes.
	_ = writer.Encode(value)
	return strings.TrimSpace(encoded.String())
}
