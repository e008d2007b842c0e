package helm

import (
	"cmp"
	"fmt"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// dependencyID names a dependency of a chart, also after Helm has copied both for an alias.
type dependencyID struct {
	parent *chart.Lock
	name   string
}

func idOf(c *chart.Chart, dependency *chart.Dependency) dependencyID {
	return dependencyID{c.Lock, cmp.Or(dependency.Alias, dependency.Name)}
}

// trouble is what is amiss with a dependency.
type trouble struct {
	// stop says why it could not be loaded, and note why it is left out.
	stop *unit.Stop
	note string
	// flaw says that another version takes its place.
	flaw *unit.Flaw
}

// noteTrouble records something for each use of the chart that has a name.
func (l *loader) noteTrouble(c *chart.Chart, name string, set func(*trouble)) {
	for _, dependency := range c.Metadata.Dependencies {
		if id := idOf(c, dependency); dependency.Name == name {
			known := l.troubles[id]
			set(&known)
			l.troubles[id] = known
		}
	}
}

func (l *loader) dependencyStop(c *chart.Chart, name string, err error) *unit.Stop {
	stop := unit.StopFor(err)
	stop.Reason = fmt.Sprintf("dependency %s: %s", name, stop.Reason)
	if stop.File == "" {
		stop.File, stop.Line = l.folderOf(c).placeOf(name)
	}
	return stop
}

// leaveOut is for the dependencies that nothing fetches, and that Helm does not miss.
func (l *loader) leaveOut(c *chart.Chart, lacking []*chart.Dependency) {
	for _, wanted := range lacking {
		l.noteTrouble(c, wanted.Name, func(t *trouble) {
			t.note = fmt.Sprintf(
				"Chart %s lacks its dependency %s in charts/. Nothing fetches that, so it is left out.",
				c.Name(), wanted.Name)
		})
	}
}

// noteStaleCopies notes the dependencies that charts/ holds in another version, which Helm uses all the same.
func (l *loader) noteStaleCopies(c *chart.Chart) {
	for _, wanted := range c.Metadata.Dependencies {
		copies := c.Dependencies()
		i := slices.IndexFunc(copies, func(have *chart.Chart) bool { return have.Name() == wanted.Name })
		// A dependency with no repository is written in charts/, and is no copy.
		if i >= 0 && wanted.Repository != "" &&
			!slices.ContainsFunc(copies, func(have *chart.Chart) bool { return satisfies(have, wanted) }) {
			l.noteStale(c, wanted, "`charts/` has "+copies[i].Metadata.Version+", and that is what is deployed")
		}
	}
}

func (l *loader) noteStale(c *chart.Chart, wanted *chart.Dependency, outcome string) {
	file, line := l.folderOf(c).placeOf(wanted.Name)
	if id := idOf(c, wanted); file != "" {
		known := l.troubles[id]
		known.flaw = &unit.Flaw{File: file, Line: line, Text: fmt.Sprintf("Chart `%s` asks for `%s` %s, but %s.",
			c.Name(), wanted.Name, wanted.Version, outcome)}
		l.troubles[id] = known
	}
}

// checkDependencies takes up the troubles of the enabled dependencies, and returns the error of one that
// could not be loaded. One that is skipped comes last, so that it does not hide one that fails.
func (r *render) checkDependencies() (skipped error) {
	r.release.Flaws = append(r.release.Flaws, r.loader.flaws...)
	for _, c := range charts(r.root) {
		for _, dependency := range c.Metadata.Dependencies {
			t := r.loader.troubles[idOf(c, dependency)]
			if t.flaw != nil {
				r.release.Flaws = append(r.release.Flaws, *t.flaw)
			}
			switch {
			case t.note != "":
				r.notes = append(r.notes, t.note)
			case t.stop != nil && t.stop.Status != unit.StatusSkipped:
				return t.stop
			case t.stop != nil && skipped == nil:
				skipped = t.stop
			}
		}
	}
	return skipped
}
