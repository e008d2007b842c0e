package kyverno

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// variable matches the innermost "{{ }}". One pair of single braces can lie in it.
var variable = regexp.MustCompile(`\\?\{\{((?:\{[^{}]*\}|[^{}])*)\}\}`)

// substitute fills in the variables in each key and string of a value.
func (s *scope) substitute(value any) (any, error) {
	switch value := value.(type) {
	case string:
		return s.fill(value)
	case int64:
		return float64(value), nil
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			var err error
			if items[i], err = s.substitute(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		fields := map[string]any{}
		for key, field := range object.Wrap(value).Fields() {
			name, errKey := s.fill(key)
			filled, errValue := s.substitute(field.Value)
			if err := cmp.Or(errKey, errValue); err != nil {
				return nil, err
			}
			fields[object.Wrap(name).Scalar()] = filled
		}
		return fields, nil
	}
	return value, nil
}

// maxNesting bounds the rounds of fill, since a value can hold a variable that gives the same value.
const maxNesting = 10

// relativePath is a reference to another place in the pattern.
var relativePath = regexp.MustCompile(`(^|[^\\])\$\([./][^ ]*\)`)

// fill substitutes in one string. A string that is one variable gives its value, of whatever type.
func (s *scope) fill(text string) (any, error) {
	if relativePath.MatchString(text) {
		return nil, unknownError("it refers to another part of its pattern")
	}
	for range maxNesting {
		var whole any
		var err error
		found, isWhole := false, false
		filled := variable.ReplaceAllStringFunc(text, func(written string) string {
			if written[0] == '\\' || err != nil {
				return written
			}
			found, isWhole = true, written == text
			whole, err = s.resolve(strings.TrimSpace(strings.TrimPrefix(written[2:len(written)-2], "-")))
			if plain, is := whole.(string); is {
				return plain
			}
			return string(object.Wrap(whole).JSON())
		})
		switch {
		case err != nil || isWhole:
			return whole, err
		case !found:
			return strings.ReplaceAll(text, `\{{`, "{{"), nil
		}
		text = filled
	}
	return nil, errVariable
}

func (s *scope) resolve(expression string) (any, error) {
	if expression == "@" {
		return nil, unknownError("it refers to another part of its pattern")
	}
	value, err := s.search(expression)
	if err == nil && !object.Wrap(value).AllKnown() {
		return nil, unknownError(admission.DependsOnValue)
	}
	return value, err
}

// message fills in a message, unless that could quote a Secret.
func (s *scope) message(text string) string {
	if s.request.Object.Kind == "Secret" {
		return text
	}
	filled, err := s.fill(text)
	if err != nil {
		return text
	}
	return object.Wrap(filled).Scalar()
}
