package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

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

// addUnvendored does the work of `helm dependency build`.
func (l *loader) addUnvendored(c *chart.Chart, f folder) {
	vendored := slices.Clone(c.Dependencies())
	for _, wanted := range c.Metadata.Dependencies {
		if hasChartNamed(vendored, wanted.Name) {
			continue
		}
		dependency, err := l.fetch(wanted, c.Lock, f)
		if err != nil {
			l.missing[wanted] = dependencyStop(f, wanted, err)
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

// missingDependency returns the error of an enabled dependency that could not be loaded.
// One that is skipped comes last, so that it does not hide one that fails.
func (l *loader) missingDependency(root *chart.Chart) (skipped error) {
	for _, c := range charts(root) {
		for _, dependency := range c.Metadata.Dependencies {
			err := l.missing[dependency]
			if err != nil && unit.StopFor(err).Status != unit.StatusSkipped {
				return err
			}
			skipped = cmp.Or(skipped, err)
		}
	}
	return skipped
}

func (l *loader) fetch(wanted *chart.Dependency, lock *chart.Lock, f folder) (*chart.Chart, error) {
	dir, onDisk := strings.CutPrefix(wanted.Repository, "file://")
	switch {
	case wanted.Repository == "":
		return nil, errors.New("it names no repository and is not in charts/")
	case onDisk && path.IsAbs(dir):
		return nil, unit.Skipped("%s lies outside the repository", wanted.Repository)
	case onDisk:
		dependency, err := l.openIn(f.files, f.path(dir), f.local)
		if err == nil && wanted.Version != "" &&
			!chartutil.IsCompatibleRange(wanted.Version, dependency.Metadata.Version) {
			err = fmt.Errorf("%s has version %s, and not %s", f.path(dir), dependency.Metadata.Version, wanted.Version)
		}
		return dependency, err
	case !strings.Contains(wanted.Repository, "://"):
		return nil, unit.Skipped("the address of repository %s is not in git", wanted.Repository).
			WithRemedy("Write the repository's address in place of its name.")
	}
	return l.open(unit.Source{
		Kind: unit.Chart, URL: wanted.Repository, Name: wanted.Name, Range: lockedVersion(wanted, lock),
	}, ".")
}

func lockedVersion(wanted *chart.Dependency, lock *chart.Lock) string {
	for _, locked := range lock.Dependencies {
		if locked != nil && locked.Name == wanted.Name && locked.Repository == wanted.Repository &&
			chartutil.IsCompatibleRange(wanted.Version, locked.Version) {
			return locked.Version
		}
	}
	return wanted.Version
}

func dependencyStop(f folder, wanted *chart.Dependency, err error) *unit.Stop {
	stop := unit.StopFor(err)
	stop.Reason = fmt.Sprintf("dependency %s: %s", wanted.Name, stop.Reason)
	if stop.File == "" && f.local {
		stop.File = f.path(chartutil.ChartfileName)
		if requirements := f.path("requirements.yaml"); f.files.Stat(requirements) == tree.File {
			stop.File = requirements
		}
	}
	return stop
}

// charts lists a chart and all that it depends on, each before its own dependencies.
func charts(c *chart.Chart) []*chart.Chart {
	all := []*chart.Chart{c}
	for _, dependency := range c.Dependencies() {
		all = append(all, charts(dependency)...)
	}
	return all
}
