package config

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// applyEnvironment sets each field whose variable is set. A variable is named after the path
// of its key: github.appID is LEADLINE_GITHUB_APP_ID.
func (c checker) applyEnvironment(settings reflect.Value, prefix string, getenv func(string) string) error {
	for field, value := range settings.Fields() {
		key := field.Tag.Get("yaml")
		if key == "" || key == "-" {
			continue
		}
		name := prefix + "_" + strings.ToUpper(wordStart.ReplaceAllString(key, "${1}_${2}"))
		var err error
		if value.Kind() == reflect.Struct {
			err = c.applyEnvironment(value, name, getenv)
		} else {
			err = c.applyVariable(value, name, field.Tag.Get("check"), getenv)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c checker) applyVariable(value reflect.Value, name, check string, getenv func(string) string) error {
	text, err := variable(name, getenv)
	if err != nil || text == "" {
		return err
	}
	node, err := nodeFor(text, value.Type())
	if err == nil {
		err = c.walk(node, value.Type(), "the value", check)
	}
	if err == nil {
		value.SetZero()
		err = libraryError(node.Decode(value.Addr().Interface()))
	}
	if fault, ok := errors.AsType[*ParseError](err); ok {
		return fmt.Errorf("%s: %s", name, fault.Message)
	}
	return err
}

// variable reads name, or the file that name_FILE points to.
func variable(name string, getenv func(string) string) (string, error) {
	text, file := getenv(name), getenv(name+"_FILE")
	if file != "" {
		if text != "" {
			return "", fmt.Errorf("set %s or %s_FILE, not both", name, name)
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("%s_FILE: %w", name, err)
		}
		text = strings.TrimPrefix(string(data), "\ufeff")
	}
	return strings.TrimSpace(text), nil
}

// nodeFor parses a variable's text for a field of that type. A string is taken as it is,
// a list of strings is split at commas, and anything else is read as YAML.
func nodeFor(text string, typ reflect.Type) (*yaml.Node, error) {
	switch {
	case typ.Kind() == reflect.String:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}, nil
	case typ == reflect.TypeFor[[]string]() && !strings.HasPrefix(text, `["`):
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
			list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: item})
		}
		return list, nil
	}
	node, err := singleDocument([]byte(text))
	if err == nil && node == nil {
		err = &ParseError{Line: 1, Message: "the value is empty"}
	}
	return node, err
}

// serviceVariable matches what Kubernetes sets in a pod for a Service whose name starts with leadline.
var serviceVariable = regexp.MustCompile(`_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT(_\d+_\w+)?)$`)

// StrayVariables names the LEADLINE_* variables of an environment that are no setting, and so are likely misspelt.
func StrayVariables(environ []string) []string {
	known := map[string]bool{}
	// With every variable empty there is nothing to refuse.
	_ = checker{}.applyEnvironment(reflect.ValueOf(&Server{}).Elem(), "LEADLINE", func(name string) string {
		known[name] = true
		return ""
	})
	var stray []string
	for _, entry := range environ {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "LEADLINE_") && !known[name] && !serviceVariable.MatchString(name) {
			stray = append(stray, name)
		}
	}
	return stray
}
