package embedded

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"
)

func parseJSON(text string) error {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		return &LineError{strings.Count(text[:max(syntax.Offset-1, 0)], "\n") + 1, err.Error()}
	}
	return err
}

// parseYAML builds only nodes, so that aliases are not written out and a program's own tags are taken.
func parseYAML(text string) error {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		if err := decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return withLine(withoutPrefix(err, "yaml: "), "line ")
		}
	}
}

// deepestTOML bounds brackets and dotted keys, since the parser's time and memory grow with the square of both.
const deepestTOML = 200

func parseTOML(text string) error {
	depth := 0
	for line := range strings.Lines(text) {
		opened := strings.Count(line, "[") + strings.Count(line, "{")
		if depth+opened+strings.Count(line, ".") > deepestTOML {
			return nil
		}
		// A bracket in a string or a comment closes nothing.
		if depth += opened; !strings.ContainsAny(line, `"'#`) || opened > 0 {
			depth = max(depth-strings.Count(line, "]")-strings.Count(line, "}"), 0)
		}
	}
	_, err := toml.Decode(text, new(toml.Primitive))
	if fault := new(toml.ParseError); errors.As(err, fault) {
		return &LineError{fault.Position.Line, fault.Message}
	}
	return err
}

// xmlDeclaration matches the line that names a version and an encoding, of which Go takes only one each.
var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml [^>\n]*\?>`)

func parseXML(text string) error {
	decoder := xml.NewDecoder(strings.NewReader(xmlDeclaration.ReplaceAllString(text, "")))
	// A document type can declare entities of its own.
	decoder.Strict = !strings.Contains(text, "<!DOCTYPE")
	for {
		_, err := decoder.Token()
		if fault := new(xml.SyntaxError); errors.As(err, &fault) {
			return &LineError{fault.Line, fault.Msg}
		} else if err != nil {
			return nil
		}
	}
}

// withLine reads the line from a message that starts with the prefix, the line's number and a colon.
func withLine(err error, prefix string) error {
	if err == nil {
		return nil
	}
	number, reason, _ := strings.Cut(strings.TrimPrefix(err.Error(), prefix), ": ")
	if line, notNumber := strconv.Atoi(number); notNumber == nil {
		return &LineError{line, reason}
	}
	return err
}
