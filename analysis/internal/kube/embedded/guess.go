package embedded

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var extensions = map[string]Format{".json": JSON, ".yaml": YAML, ".yml": YAML, ".toml": TOML, ".xml": XML}

// ByName is the format that a file's name shows, or "".
func ByName(name string) Format { return extensions[strings.ToLower(path.Ext(name))] }

var lenientName = regexp.MustCompile(`(?i)^(\.?renovate|appsettings|tsconfig|devcontainer).*\.json$|\.json[c5]$`)

// HasLenientReader reports whether a file's name shows a program that takes more than JSON.
func HasLenientReader(name string) bool { return lenientName.MatchString(name) }

var (
	jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:`)
	yamlStart = regexp.MustCompile(`^(\s*(#.*|---)?\n)*[ ]*(- +)?[\w./-]+:\s`)
	// yamlKey matches a key as settings have them. One with a capital is more likely a line of prose.
	yamlKey = regexp.MustCompile(`(?m)^ *(- +)?[a-z_][\w./-]*:\s`)

	// plainExtensions are those of files whose lines can look like YAML.
	plainExtensions = []string{".properties", ".ini", ".txt", ".md", ".sh", ".py", ".html", ".tpl", ".tmpl", ".j2"}
)

// ByText is JSON or YAML if a text under that name is plainly written in it and parses, and otherwise "".
func ByText(name, text string) Format {
	switch {
	case slices.Contains(plainExtensions, path.Ext(name)):
	case Resembles(JSON, text) && Parse(JSON, text) == nil:
		return JSON
	case Resembles(YAML, text) && len(yamlKey.FindAllString(text, 2)) == 2 && Parse(YAML, text) == nil:
		return YAML
	}
	return ""
}

// Resembles reports whether a text starts as a whole document of the format does, whether or not it parses.
func Resembles(format Format, text string) bool {
	switch start := strings.TrimLeft(text, "\ufeff \t\r\n"); format {
	case JSON:
		return strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")
	case YAML:
		return yamlStart.MatchString(text)
	case XML:
		return strings.HasPrefix(start, "<")
	}
	return true
}

// StartsAsJSON reports whether a text starts with a quoted key in braces, which little but JSON does.
func StartsAsJSON(text string) bool { return jsonStart.MatchString(text) }
