// Package regofiles finds the Rego that conftest would run in a repository.
package regofiles

import (
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// SettingsFile is where conftest reads its flags from.
const SettingsFile = "conftest.toml"

// Settings are the flags of conftest that bear on its verdict.
type Settings struct {
	Policy        names  `toml:"policy"`
	Data          names  `toml:"data"`
	Namespace     names  `toml:"namespace"`
	AllNamespaces bool   `toml:"all-namespaces"`
	Combine       bool   `toml:"combine"`
	RegoVersion   string `toml:"rego-version"`
	// Broken is set when the file does not parse.
	Broken bool `toml:"-"`

	// globs lists further places, from leadline's configuration.
	globs []string
}

// names is a list, or one name.
type names []string

// UnmarshalTOML implements toml.Unmarshaler.
func (n *names) UnmarshalTOML(value any) error {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	*n = nil
	for _, item := range items {
		if name, is := item.(string); is {
			*n = append(*n, name)
		}
	}
	return nil
}

// Read returns a tree's settings. Rego that one of the globs names is policy too.
func Read(files *tree.Tree, globs []string) Settings {
	settings := Settings{Policy: names{"policy"}, Namespace: names{"main"}, globs: globs}
	if files.Stat(SettingsFile) == tree.File {
		settings.Broken = toml.Unmarshal(files.Content(SettingsFile), &settings) != nil
	}
	return settings
}

// IsRego reports whether a file holds Rego.
func IsRego(file string) bool { return path.Ext(file) == ".rego" }

// IsPolicy reports whether conftest compiles a file.
func (s Settings) IsPolicy(file string) bool {
	return IsRego(file) && (s.Policy.hold(file) || slices.ContainsFunc(s.globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, file) ||
			doublestar.MatchUnvalidated(strings.TrimSuffix(glob, "/")+"/**", file)
	}))
}

// IsData reports whether conftest loads a file as data.
func (s Settings) IsData(file string) bool {
	return s.Data.hold(file) && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file))
}

func (n names) hold(file string) bool {
	return slices.ContainsFunc(n, func(place string) bool { return tree.Under(file, path.Clean(place)) })
}
