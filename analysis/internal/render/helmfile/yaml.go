package helmfile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// text is a file or a part of one, or what that printed.
type text struct {
	content string
	// start is the place of its first line.
	start place
	// lines holds, for each printed line, the line of the file that printed it. It is nil for text as it is written.
	lines []int
}

func wholeFile(file, content string) text { return text{content: content, start: place{file, 1}} }

// at returns the place that a line of the text comes from.
func (t text) at(line int) place {
	if line = max(line, 1); len(t.lines) > 0 {
		return place{t.start.file, t.lines[min(line, len(t.lines))-1]}
	}
	return place{t.start.file, t.start.line + line - 1}
}

// documents parses the text. The nodes have the lines of the file. With old, `yes` and `off` are booleans.
func (t text) documents(old bool) ([]*yaml.Node, error) { return t.firstDocuments(math.MaxInt, old) }

// firstDocuments does not look at what follows them.
func (t text) firstDocuments(count int, old bool) (documents []*yaml.Node, _ error) {
	if err := object.CheckBounds([]byte(t.content)); err != nil {
		return nil, t.start.blame(unit.StopFor(err))
	}
	decoder := yaml.NewDecoder(strings.NewReader(t.content))
	for range count {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, t.syntaxStop(err)
		}
		t.normalise(&document, old)
		documents = append(documents, document.Content...)
	}
	return documents, nil
}

// syntaxStop takes the line from the reader that all other files go through, which places a fault better.
func (t text) syntaxStop(err error) *unit.Stop {
	line, message := splitError(err)
	if _, err := object.Documents([]byte(t.content)); err != nil {
		if fault, ok := errors.AsType[*object.DecodeError](err); ok {
			line, message = fault.Line, fault.Err.Error()
		}
	}
	if t.lines != nil {
		message = "what the template prints is no YAML: " + message
	}
	return t.at(line).failed("%s", message)
}

var (
	errorLine = regexp.MustCompile(`line (\d+): (.*)`)
	wrongType = regexp.MustCompile(`cannot unmarshal !!(\w+).*`)
	typeNames = map[string]string{"seq": "a list", "map": "a map", "str": "text", "bool": "true or false"}
)

// splitError takes a YAML error apart. It leaves out the value that the error can quote.
func splitError(err error) (line int, message string) {
	message = strings.TrimPrefix(err.Error(), "yaml: ")
	if match := errorLine.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = match[2]
	}
	if match := wrongType.FindStringSubmatch(message); match != nil {
		name, known := typeNames[match[1]]
		if !known {
			name = "a number"
		}
		message = "helmfile does not take " + name + " here"
	}
	return line, message
}

// decode fills in a value from one of the text's documents.
func (t text) decode(document *yaml.Node, into any) error {
	err := document.Decode(into)
	if err == nil {
		return nil
	}
	line, message := splitError(err)
	at := place{t.start.file, line}
	for i, printed := range strings.Split(t.content, "\n") {
		if t.at(i+1) == at && object.HasPlaceholder(printed) {
			return at.skipped("this needs a value that git does not show")
		}
	}
	return at.failed("%s", message)
}

var oldBoolean = regexp.MustCompile(`^(?:(yes|Yes|YES|on|On|ON)|no|No|NO|off|Off|OFF)$`)

// normalise makes a document decode to JSON's types. Of a key that is written twice the later one counts,
// as it does for some versions of helmfile.
func (t text) normalise(node *yaml.Node, old bool) {
	node.Line = t.at(node.Line).line
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	if old && node.Kind == yaml.ScalarNode && node.Style == 0 {
		if match := oldBoolean.FindStringSubmatch(node.Value); match != nil {
			node.Tag, node.Value = "!!bool", strconv.FormatBool(match[1] != "")
		}
	}
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		t.normalise(child, old && !isKey)
		if isKey && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			child.Tag = "!!str"
		}
	}
	if node.Kind == yaml.MappingNode {
		node.Content = withoutRepeats(node.Content)
	}
}

func withoutRepeats(fields []*yaml.Node) (kept []*yaml.Node) {
	positions := map[string]int{}
	for field := range slices.Chunk(fields, 2) {
		key, value := field[0], field[1]
		position, repeated := positions[key.Value]
		switch {
		case !repeated || key.Kind != yaml.ScalarNode:
			positions[key.Value], kept = len(kept)+1, append(kept, key, value)
		case key.Tag == "!!merge":
			merged := slices.Concat(itemsOf(value), itemsOf(kept[position]))
			kept[position] = &yaml.Node{Kind: yaml.SequenceNode, Content: merged}
		default:
			kept[position] = value
		}
	}
	return kept
}

func itemsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// values reads the first document as a map. Like Helm, it takes one that is indented to end at the margin.
func (t text) values(old bool) (map[string]any, error) {
	values := map[string]any{}
	documents, err := t.firstDocuments(1, old)
	if err == nil && len(documents) > 0 {
		err = t.decode(documents[0], &values)
	}
	return copyMap(values), err
}

// copyMap returns a deep copy, which is never nil, and in which all keys are strings.
func copyMap[K comparable](values map[K]any) map[string]any {
	copied := make(map[string]any, len(values))
	for key, value := range values {
		name, isText := any(key).(string)
		if !isText {
			name = fmt.Sprint(key)
		}
		copied[name] = copyValue(value)
	}
	return copied
}

func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return copyMap(value)
	case map[any]any:
		return copyMap(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = copyValue(item)
		}
		return items
	}
	return value
}

func toYAML(value any) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return out.String(), err
}
