package helm

import (
	"path"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// Ignores reports whether the .helmignore of the chart in dir names a file, or a folder above it.
func Ignores(files tree.FS, dir, file string) bool {
	if !tree.Under(file, dir) || files.Stat(dir) != tree.Dir {
		return false
	}
	chart, err := openFolder(folder{files: files}, dir, config.Limits{})
	for name := file; err == nil && name != dir && name != "."; name = path.Dir(name) {
		if chart.ignores(name, files.Stat(name)) {
			return true
		}
	}
	return false
}
