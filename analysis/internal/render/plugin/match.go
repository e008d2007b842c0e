package plugin

import (
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// Match returns the plugin with that name or, when no name is given, the first whose
// glob matches a file of dir. It returns nil if there is none. files can be nil.
func Match(plugins []config.Plugin, name string, files tree.FS, dir string) *config.Plugin {
	for i, plugin := range plugins {
		// A plugin without a name stands in for any that is asked for.
		byFiles := (name == "" || plugin.Name == "") && plugin.Files != "" && files != nil
		byName := name != "" && plugin.Name == name
		if byName || (byFiles && hasMatch(files, path.Clean(dir), path.Clean(plugin.Files))) {
			return &plugins[i]
		}
	}
	return nil
}

func hasMatch(files tree.FS, dir, glob string) (found bool) {
	deep := strings.Contains(glob, "/") || strings.Contains(glob, "**")
	// A folder that cannot be listed holds no match.
	_ = tree.Walk(files, dir, func(name string, entry tree.Entry) error {
		if entry.Kind == tree.File && doublestar.MatchUnvalidated(glob, strings.TrimPrefix(name, dir+"/")) {
			found = true
			return fs.SkipAll
		}
		if !deep {
			return fs.SkipDir
		}
		return nil
	})
	return found
}
