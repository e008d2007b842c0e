package helmfile

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// This file holds what can be told from a helmfile's text before it is rendered.

var topKey = regexp.MustCompile(`^["']?(\w+)["']?\s*:`)

// hasKey reports whether a text has one of the keys at its margin.
func hasKey(t text, keys ...string) bool {
	return strings.TrimSpace(onlyKeys(t, keys...).content) != ""
}

// onlyKeys empties all lines but those of some keys at the margin.
func onlyKeys(t text, keys ...string) text {
	var kept strings.Builder
	inside := false
	for line := range strings.Lines(t.content) {
		if line[0] != ' ' {
			if match := topKey.FindStringSubmatch(line); match != nil {
				inside = slices.Contains(keys, match[1])
			}
		}
		if !inside {
			line = "\n"
		}
		kept.WriteString(line)
	}
	t.content = kept.String()
	return t
}

var (
	// bareAction starts a line or a value, where YAML cannot take it for text.
	bareAction = regexp.MustCompile(`(?m)^[ \t]*(- +)?([^\s"'#][^"'#\n]*: +)?\{\{`)
	// quotedAction has a string with quotes inside a string with the same quotes.
	quotedAction = regexp.MustCompile(`(?m)^[^#'\n]*"[^"\n]*\{\{[^}\\\n]*"`)
	// escapedAction prints an action, for a second round of rendering.
	escapedAction = regexp.MustCompile("\\{\\{-? *[`\"] *\\{\\{")
	// ownAction uses what helmfile has, and a chart's tpl does not.
	ownAction = regexp.MustCompile(`\{\{[^}]*(\.Environment\b|\.StateValues\b|\b(env|requiredEnv|exec|readFile) )`)
)

// isLegacy reports whether a plain file has markup that only helmfile 0.x would render. Later versions render
// a file only if it ends in .gotmpl, and otherwise only some fields of its releases and hooks.
func isLegacy(file string, parts []text) bool {
	return !isTemplate(file) && slices.ContainsFunc(parts, func(part text) bool {
		if !strings.Contains(part.content, "{{") {
			return false
		}
		documents, err := part.documents(false)
		if err != nil {
			return bareAction.MatchString(part.content) || quotedAction.MatchString(part.content)
		}
		return slices.ContainsFunc(documents, func(document *yaml.Node) bool { return needsRendering(document, nil) })
	})
}

// NeedsRendering reports whether a helmfile's text is a template, whatever its name.
func NeedsRendering(content string) bool { return isLegacy("", partsOf("", content)) }

// needsRendering looks at a node that lies under some keys.
func needsRendering(node *yaml.Node, keys []string) bool {
	if node.Kind == yaml.ScalarNode {
		return strings.Contains(node.Value, "{{") && !isRenderedLater(node.Value, keys)
	}
	for i, child := range node.Content {
		under := keys
		switch {
		case node.Kind != yaml.MappingNode:
		case i%2 == 1:
			under = append(slices.Clip(keys), node.Content[i-1].Value)
		case child.Kind == yaml.MappingNode:
			// YAML reads a bare action as a map whose key is a map.
			return true
		}
		if needsRendering(child, under) {
			return true
		}
	}
	return false
}

// isRenderedLater reports whether the actions in a string can be meant for a release's fields, a hook or a chart.
func isRenderedLater(value string, keys []string) bool {
	if len(keys) == 0 || escapedAction.MatchString(value) {
		return false
	}
	field := keys[1:]
	switch keys[0] {
	case "hooks":
		return true
	case "templates":
		field = keys[min(2, len(keys)):]
	case "releases":
	default:
		// A state's values can hold actions for tpl.
		isValue := slices.Contains(keys[:len(keys)-1], "values")
		return isValue && !ownAction.MatchString(value)
	}
	forChart := len(field) > 1 && slices.Contains([]string{"values", "set", "setString"}, field[0])
	return !forChart || !ownAction.MatchString(value)
}

var (
	action       = regexp.MustCompile(`\{\{.*?\}\}`)
	includedName = regexp.MustCompile(`[\w*./-]+`)
	comment      = regexp.MustCompile(`(^|\s)#.*`)
)

// includedPatterns lists all that may name a base or a nested helmfile. An action can stand for any text.
func includedPatterns(part text) (patterns []string) {
	for line := range strings.Lines(onlyKeys(part, "bases", "helmfiles").content) {
		line = action.ReplaceAllString(comment.ReplaceAllString(line, ""), "*")
		for _, name := range includedName.FindAllString(line, -1) {
			if strings.Contains(name, "/") || yamlName.MatchString(name) || name == folderName {
				patterns = append(patterns, name)
			}
		}
	}
	return patterns
}
