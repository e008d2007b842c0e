package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// The ranks of roots. Between rankEntryManifests and rankChart, shallower folders come first.
const (
	rankConfigured      = 0
	rankBootstrap       = 1
	rankEntryManifests  = 100
	rankEntry           = 200
	rankOther           = 300
	rankChart           = 400
	rankChartWithValues = 450
	rankHidden          = 500
	// rankInstalledLater is added for a root that another turned out to install.
	rankInstalledLater = 1000
)

// rank orders roots so that those that install others come first. Any order gives the same graph, in more passes.
func (w *workspace) rank(r *root) int {
	depth := strings.Count(r.Dir, "/")
	switch {
	case r.configured != nil || r.command != nil || r.found != nil || !r.source.Local():
		return rankConfigured
	case r.Component, strings.Contains("/"+r.Dir, "/.") && r.Dir != ".", naming.TestsAbove(w.files, r.Dir) != "":
		return rankHidden
	case w.isBootstrapped(r.Dir):
		return rankBootstrap
	case r.Kind == unit.KindHelm && len(ownValues(r)) > 0:
		// A chart with no values of its own is more likely the one that installs the other.
		return rankChartWithValues + depth
	case r.Kind == unit.KindHelm:
		return rankChart + depth
	case naming.IsEntryPoint(r.Dir) && r.Kind == unit.KindManifests:
		return rankEntryManifests + depth
	case naming.IsEntryPoint(r.Dir):
		return rankEntry + depth
	}
	return rankOther + depth
}

// isBootstrapped reports whether a controller was installed from a folder.
func (w *workspace) isBootstrapped(dir string) bool {
	exists := func(file string) bool { return w.files.Stat(path.Join(dir, file)) == tree.File }
	return slices.ContainsFunc(w.options.Controllers, func(controller Controller) bool {
		return slices.ContainsFunc(controller.Signs().Bootstrap, exists)
	})
}
