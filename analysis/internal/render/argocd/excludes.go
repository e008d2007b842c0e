package argocd

import (
	"path"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

var _ unit.Excluder = Spec{}

// Excludes implements unit.Excluder.
func (s Spec) Excludes(files tree.FS, file string) string {
	for _, source := range s.rendered() {
		r := s.newRender(nil, source)
		if !source.Location.Source.Local() || !tree.Under(file, r.dir) || !manifests.HasExtension(file) {
			continue
		}
		switch settings := r.settings.Get(directoryTool); {
		case !settings.Exists() && isBuilt(files, r.dir):
		case path.Dir(file) != r.dir && !settings.Get("recurse").Bool():
			return "it lies in a subfolder, and `directory.recurse` is not set"
		case settings.Get("include").Exists() || settings.Get("exclude").Exists():
			return "`directory.include` or `directory.exclude` says so"
		}
	}
	return ""
}

func isBuilt(files tree.FS, dir string) bool {
	return files.Stat(path.Join(dir, "Chart.yaml")) == tree.File || kustomize.FileIn(files, dir) != ""
}
