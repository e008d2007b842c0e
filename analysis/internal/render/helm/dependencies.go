package helm

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func (l *loader) addVendored(c *chart.Chart, f folder) error {
	charts := f.sub(chartutil.ChartsDir)
	if f.files.Stat(charts.dir) != tree.Dir || f.ignores(charts.dir, tree.Dir) {
		return nil
	}
	entries, err := f.files.ReadDir(charts.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		sub := charts.sub(entry.Name)
		switch {
		case strings.IndexAny(entry.Name, "_.") == 0 || f.ignores(sub.dir, entry.Kind):
			continue
		case entry.Kind == tree.File && path.Ext(entry.Name) == ".tgz":
			if sub, err = sub.unpacked(l.env.Limits()); err != nil {
				return err
			}
		case entry.Kind != tree.Dir:
			continue
		}
		dependency, err := l.load(sub)
		if err != nil {
			return err
		}
		c.AddDependency(dependency)
	}
	return nil
}

// addUnvendored adds the dependencies that the release's runner would fetch.
func (l *loader) addUnvendored(c *chart.Chart) {
	outermost, lacking := len(l.loading) == 1, unvendored(c, c.Metadata.Dependencies)
	switch {
	case l.Runner == unit.AnyRunner:
		l.noteStaleCopies(c)
		l.fetchEach(c, pinned(lacking, c.Lock))
	case !outermost, l.Runner == unit.Controller && l.folderOf(c).packaged:
		l.leaveOut(c, lacking)
	case l.Runner == unit.Controller:
		l.noteStaleCopies(c)
		l.fetchAsLocked(c)
	case len(lacking) == 0:
		l.noteStaleCopies(c)
	case l.Runner == unit.TemplateOnly:
		l.refusal = l.dependencyStop(c, lacking[0].Name, errors.New("it is not in charts/, and Kustomize fetches "+
			"no dependency. Run `helm dependency update`, and commit charts/"))
	default:
		l.build(c)
	}
}

// unvendored returns the dependencies that charts/ lacks. Helm goes by their names alone.
func unvendored(c *chart.Chart, all []*chart.Dependency) []*chart.Dependency {
	return slices.DeleteFunc(slices.Clone(all), func(wanted *chart.Dependency) bool {
		return wanted == nil || hasChartNamed(c.Dependencies(), wanted.Name)
	})
}

func satisfies(have *chart.Chart, wanted *chart.Dependency) bool {
	return have.Name() == wanted.Name && allows(wanted, have.Metadata.Version)
}

func allows(wanted *chart.Dependency, version string) bool {
	return wanted.Version == "" || wanted.Version == version || chartutil.IsCompatibleRange(wanted.Version, version)
}

// build does the work of `helm dependency build`, which also replaces the packaged charts in charts/.
func (l *loader) build(c *chart.Chart) {
	wanted := c.Metadata.Dependencies
	if hasLock(c) {
		if l.refusal = l.checkLock(c); l.refusal != nil {
			return
		}
		wanted = lockEntries(c.Lock)
	}
	c.SetDependencies(slices.DeleteFunc(c.Dependencies(), func(have *chart.Chart) bool {
		return l.folderOf(have).files != l.folderOf(c).files &&
			!slices.ContainsFunc(wanted, func(one *chart.Dependency) bool { return satisfies(have, one) })
	})...)
	l.fetchEach(c, slices.DeleteFunc(slices.Clone(wanted), func(one *chart.Dependency) bool {
		return slices.ContainsFunc(c.Dependencies(), func(have *chart.Chart) bool { return satisfies(have, one) })
	}))
}

// fetchAsLocked does what a controller does: it goes by the lock, and never holds that against Chart.yaml.
func (l *loader) fetchAsLocked(c *chart.Chart) {
	wanted := c.Metadata.Dependencies
	if hasLock(c) {
		l.noteStaleLock(c)
		wanted = lockEntries(c.Lock)
	}
	l.fetchEach(c, unvendored(c, wanted))
}

func (l *loader) fetchEach(c *chart.Chart, all []*chart.Dependency) {
	outermost := len(l.loading) == 1
	for _, wanted := range all {
		dependency, err := l.fetch(wanted, l.folderOf(c))
		if err != nil {
			stop := l.dependencyStop(c, wanted.Name, err)
			// The outermost chart's dependencies are all fetched, before any value can switch one off.
			if outermost && stop.Status == unit.StatusFailed && l.refusal == nil {
				l.refusal = stop
			}
			l.noteTrouble(c, wanted.Name, func(t *trouble) { t.stop = stop })
			continue
		}
		same := func(have *chart.Chart) bool {
			return have.Name() == dependency.Name() && have.Metadata.Version == dependency.Metadata.Version
		}
		if !slices.ContainsFunc(c.Dependencies(), same) {
			c.AddDependency(dependency)
		}
	}
}

func hasChartNamed(all []*chart.Chart, name string) bool {
	return slices.ContainsFunc(all, func(c *chart.Chart) bool { return c.Name() == name })
}

func (l *loader) fetch(wanted *chart.Dependency, f folder) (*chart.Chart, error) {
	dir, onDisk := strings.CutPrefix(wanted.Repository, "file://")
	switch {
	case wanted.Repository == "":
		return nil, errors.New("it names no repository and is not in charts/")
	case onDisk && path.IsAbs(dir):
		return nil, unit.Skipped("%s lies outside the repository", wanted.Repository)
	case onDisk:
		dependency, err := l.openIn(f, f.path(dir))
		if err == nil && !allows(wanted, dependency.Metadata.Version) {
			err = fmt.Errorf("%s has version %s, and not %s", f.path(dir), dependency.Metadata.Version, wanted.Version)
		}
		return dependency, err
	case !strings.Contains(wanted.Repository, "://"):
		return nil, unit.Skipped("the address of repository %s is not in git", wanted.Repository).
			WithRemedy("Write the repository's address in place of its name.")
	}
	return l.open(unit.Source{
		Kind: unit.Chart, URL: wanted.Repository, Name: wanted.Name, Range: wanted.Version,
	}, ".")
}

// charts lists a chart and all that it depends on, each before its own dependencies.
func charts(c *chart.Chart) []*chart.Chart {
	all := []*chart.Chart{c}
	for _, dependency := range c.Dependencies() {
		all = append(all, charts(dependency)...)
	}
	return all
}
