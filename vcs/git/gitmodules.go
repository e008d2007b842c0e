package git

import (
	"fmt"
	"regexp"
	"strings"
)

// ModulesFile names the submodules of the tree at whose top it lies.
const ModulesFile = ".gitmodules"

// Module is one section of that file. All of it is the repository's own text, and not to be trusted.
type Module struct{ Name, Path, URL, Update string }

// ModulesError is a line of the file that git refuses.
type ModulesError struct{ Line int }

func (e ModulesError) Error() string { return fmt.Sprintf("%s:%d is not valid", ModulesFile, e.Line) }

var (
	configFiller  = regexp.MustCompile(`^(?:[ \t\r\n]+|[#;].*)`)
	configSection = regexp.MustCompile(`^\[(?:([A-Za-z0-9.-]+)|([A-Za-z0-9.-]*)[ \t\r]+"((?:[^"\\\n]|\\.)*)")\]`)
	configKey     = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9-]*)[ \t]*(=|\n)`)
	configEscape  = regexp.MustCompile(`\\(.)`)
)

// ParseModules reads the file as git reads its configuration, and follows no include. The last value of a key wins.
// It does not run git, which a review of two folders does without.
func ParseModules(content []byte) ([]Module, error) {
	text := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n") + "\n"
	var modules []Module
	positions, section := map[string]int{}, ""
	for rest := text; rest != ""; {
		if filler := configFiller.FindString(rest); filler != "" {
			rest = rest[len(filler):]
			continue
		}
		if header := configSection.FindStringSubmatch(rest); header != nil {
			if section = strings.ToLower(header[1]); section == "" {
				section = strings.ToLower(header[2]) + "." + configEscape.ReplaceAllString(header[3], "$1")
			}
			rest = rest[len(header[0]):]
			continue
		}
		key := configKey.FindStringSubmatch(rest)
		value, after, valid := "", "", key != nil
		if valid {
			if after = rest[len(key[0]):]; key[2] == "=" {
				value, after, valid = configValue(after)
			}
		}
		if !valid {
			return nil, ModulesError{Line: 1 + strings.Count(text[:len(text)-len(rest)], "\n")}
		}
		rest = after
		if name, isModule := strings.CutPrefix(section, "submodule."); isModule {
			if _, known := positions[name]; !known {
				positions[name], modules = len(modules), append(modules, Module{Name: name})
			}
			modules[positions[name]].set(key[1], value)
		}
	}
	return modules, nil
}

func (m *Module) set(key, value string) {
	switch strings.ToLower(key) {
	case "path":
		m.Path = value
	case "url":
		m.URL = value
	case "update":
		m.Update = value
	}
}

var configEscapes = map[byte]string{'\n': "", 'n': "\n", 't': "\t", 'b': "\b", '\\': `\`, '"': `"`}

// configValue reads the value that text starts with. The text ends with a line break.
func configValue(text string) (value, rest string, valid bool) {
	var written strings.Builder
	spaces, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n', !quoted && (c == '#' || c == ';'):
			return written.String(), text[i:], !quoted
		case !quoted && (c == ' ' || c == '\t' || c == '\r'):
			spaces += min(written.Len(), 1)
		default:
			written.WriteString(text[i-spaces : i])
			if spaces = 0; c == '"' {
				quoted = !quoted
			} else if c != '\\' {
				written.WriteByte(c)
			} else if meant, known := configEscapes[text[i+1]]; known {
				written.WriteString(meant)
				i++
			} else {
				return "", "", false
			}
		}
	}
	return written.String(), "", !quoted
}
