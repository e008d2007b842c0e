package applicationset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// syntax fills "{{ }}" with parameters: as a Go template, or by plain look-up.
type syntax struct {
	goTemplate bool
	options    []string
}

var goOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

func newSyntax(goTemplate bool, options []string) (syntax, error) {
	for _, option := range options {
		if goTemplate && !slices.Contains(goOptions, option) {
			return syntax{}, fmt.Errorf("%q is not an option of Go templates", option)
		}
	}
	return syntax{goTemplate, options}, nil
}

// strict is the syntax in which a missing parameter is an error.
func (s syntax) strict() syntax { return syntax{s.goTemplate, []string{"missingkey=error"}} }

func isTemplate(text string) bool { return strings.Contains(text, "{{") }

var plainTag = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

func (s syntax) fill(text string, set params) (string, error) {
	switch {
	case !isTemplate(text):
		return text, nil
	case !s.goTemplate:
		return plainTag.ReplaceAllStringFunc(text, func(tag string) string {
			if value, isText := set[strings.TrimSpace(tag[2:len(tag)-2])].(string); isText {
				return value
			}
			return tag
		}), nil
	}
	parsed, err := s.parse(text)
	if err != nil {
		return "", templateError(err)
	}
	var filled strings.Builder
	if err := parsed.Execute(&filled, set); err != nil {
		return "", templateError(err)
	}
	return filled.String(), nil
}

func (s syntax) parse(text string) (*template.Template, error) {
	return template.New("").Funcs(functions()).Option(s.options...).Parse(text)
}

func (s syntax) malformed(text string) bool {
	_, err := s.parse(text)
	return s.goTemplate && err != nil
}

// templatePosition matches the start of an error, which names a place in a template that has no name.
var templatePosition = regexp.MustCompile(`^template: :[\d:]+ (executing "" )?`)

func templateError(err error) error {
	return fmt.Errorf("the template fails: %s", templatePosition.ReplaceAllString(err.Error(), ""))
}

// fillAll returns a copy of a JSON value with every key and string filled. Like Argo CD it drops
// null fields. An error blames the field at fault, if field says where the value is.
func (s syntax) fillAll(value any, set params, field object.Path) (any, error) {
	below := func(step object.Step) object.Path {
		if field == nil {
			return nil
		}
		return field.Join(step)
	}
	switch value := value.(type) {
	case string:
		text, err := s.fill(value, set)
		if err != nil {
			return nil, unit.StopAtField(err, field)
		}
		return text, nil
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			var err error
			if items[i], err = s.fillAll(item, set, below(object.Step{Item: true, Index: i})); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		fields := map[string]any{}
		for _, key := range sortedKeys(value) {
			if value[key] == nil {
				continue
			}
			keyField := below(object.Step{Key: key})
			name, err := s.fill(key, set)
			if err != nil {
				return nil, unit.StopAtField(err, keyField)
			}
			if fields[name], err = s.fillAll(value[key], set, keyField); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return value, nil
}
