package helmfile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

const declareRepository unit.Remedy = "Declare it under `repositories` in the helmfile."

// takeTwin lets a chart of the tree stand in for a published one that cannot be had, since many a repository
// publishes its own charts. It must be the only chart of that name here, and its version must fit.
func (s *releaseSpec) takeTwin(world unit.World, here tree.FS, d description) {
	source := d.Origin.Source
	if source.Kind != unit.Chart {
		return
	}
	dir, version := twinOf(here, path.Base(cmp.Or(source.Name, source.URL)))
	matches := dir != "" && source.Ref == "" && fits(version, source.Range)
	why := fmt.Sprintf("the helmfile does not declare the repository `%s`", d.Origin.Alias)
	standIn, release := unit.StandIn{Remedy: declareRepository}, &s.Chart.Release
	switch {
	case d.Origin.Alias == "" && !matches:
		return
	case d.Origin.Alias == "":
		// A chart that its repository lacks is a fault, and an outage is an error: neither is covered up.
		_, err := world.Open(source)
		if err == nil || unit.StopFor(err).Status != unit.StatusSkipped {
			return
		}
		why, standIn.Remedy = "its repository is out of reach", unit.StopFor(err).Remedy
	case !matches:
		stop := unit.Skipped("%s", why).WithRemedy(declareRepository)
		if stop.Field = object.Keys("spec", "chart"); dir != "" {
			stop.Reason += fmt.Sprintf(", and `%s` is not at version %s", dir, source.Range)
			stop.OtherVersion = true
		}
		s.Stop, release.Source, release.Dir = cmp.Or(s.Stop, stop), unit.Source{}, ""
		return
	}
	standIn.Reason = fmt.Sprintf("the chart `%s` is taken for `%s`, since %s", dir, d.Chart, why)
	s.Twin, release.Source, release.Dir = &standIn, unit.Source{}, dir
}

// twinOf returns the folder and version of the one chart with a name, or "". A chart inside another does not
// count, and neither does one that wraps a chart of its own name.
func twinOf(here tree.FS, name string) (dir, version string) {
	files, lists := here.(interface{ Paths() []string })
	if !lists {
		return "", ""
	}
	suffix := name + "/Chart.yaml"
	for _, file := range files.Paths() {
		if !strings.HasSuffix(file, suffix) || path.Base(path.Dir(file)) != name {
			continue
		}
		// A file that cannot be read fails the review, as any does.
		content, _ := here.ReadFile(file)
		chart, named := object.FirstDocument(content), func(n object.Node) bool { return n.Get("name").Str() == name }
		inChart := here.Stat(path.Join(file, "../../../Chart.yaml")) == tree.File
		wraps := slices.ContainsFunc(chart.Get("dependencies").Items(), named)
		if inChart || wraps || (chart.Exists() && !named(chart)) {
			continue
		}
		if dir != "" {
			return "", ""
		}
		dir, version = path.Dir(file), chart.Get("version").Scalar()
	}
	return dir, version
}
