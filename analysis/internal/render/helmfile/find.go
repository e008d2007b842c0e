package helmfile

import (
	"encoding/json"
	"path"
	"regexp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// folderName is the folder whose files helmfile runs as one.
const folderName = "helmfile.d"

var fileName = regexp.MustCompile(`^(helmfile([-_.].*)?|.*[-_.]helmfile)\.ya?ml(\.gotmpl)?$`)

// candidate is a file or folder that helmfile may be run on.
type candidate struct {
	path string
	overview
}

// Find lists the runs that the paths of a tree show: one for each helmfile that no other includes, and each of its
// environments. render must be safe for concurrent use. atBase renders in the tree before a change, or returns nil.
func Find(paths []string, render, atBase func(unit.Spec) *unit.Result) []Run {
	all := candidatesAmong(paths)
	inParallel(all, func(c *candidate) {
		// The run of a file that could not be surveyed says what is wrong with it.
		if json.Unmarshal(render(survey{c.path}).Data, &c.overview) != nil {
			c.IsHelmfile = true
		}
	})
	var runs []Run
	for _, c := range all {
		names := c.ownEnvironments(all)
		for _, name := range names {
			only := name == "" || (name == defaultEnvironment && len(names) == 1)
			runs = append(runs, Run{Path: c.path, Environment: name, OnlyDefault: only})
		}
	}
	inParallel(runs, func(r Run) { render(r) })
	return slices.DeleteFunc(runs, func(r Run) bool {
		if r.Environment != defaultEnvironment || r.OnlyDefault || standsAlone(render(r)) {
			return false
		}
		// It stays an environment if it is the change that leaves it short.
		before := atBase(r)
		return before == nil || len(before.Declared) == 0 || !standsAlone(before)
	})
}

func candidatesAmong(paths []string) (all []*candidate) {
	for _, file := range paths {
		switch dir := path.Dir(file); {
		case path.Base(dir) == folderName && yamlName.MatchString(file):
			if !slices.ContainsFunc(all, func(c *candidate) bool { return c.path == dir }) {
				all = append(all, &candidate{path: dir})
			}
		case fileName.MatchString(path.Base(file)):
			all = append(all, &candidate{path: file})
		}
	}
	return all
}

// ownEnvironments lists those that the candidate is run for by itself. That is "" for one that declares none.
// One that another includes is run only for the environments which that one lacks.
func (c *candidate) ownEnvironments(all []*candidate) []string {
	if !c.IsHelmfile {
		return nil
	}
	own, included := slices.Clone(c.Environments), false
	for _, other := range all {
		// Of two that include each other, the first is run and fails.
		if other == c || !other.includes(c) || (c.includes(other) && c.path < other.path) {
			continue
		}
		included = true
		own = slices.DeleteFunc(own, func(name string) bool {
			return name == defaultEnvironment || slices.Contains(other.Environments, name)
		})
	}
	if !included && len(own) == 0 {
		return []string{""}
	}
	return own
}

func (c *candidate) includes(other *candidate) bool {
	return slices.ContainsFunc(c.Includes, func(pattern string) bool {
		if !isPattern(pattern) {
			return pattern == other.path || pattern == path.Dir(other.path)
		}
		file, _ := path.Match(pattern, other.path)
		folder, _ := path.Match(pattern, path.Dir(other.path))
		return file || folder || path.Dir(pattern) == other.path
	})
}

// standsAlone reports whether a run has all that it needs. The default environment often only holds what the
// others share.
func standsAlone(result *unit.Result) bool {
	lacks := func(stop *unit.Stop) bool { return stop != nil && (stop.NeedsValues || stop.Missing != "") }
	return !lacks(result.Stop) && !slices.ContainsFunc(result.Declared, func(owner *object.Object) bool {
		var d description
		return owner.Get("spec").Decode(&d) == nil && lacks(d.Stop)
	})
}

// inParallel passes a panic on to its caller, which can recover from it.
func inParallel[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() (err error) {
			defer unit.OnPanic("reading helmfiles", func(crash *unit.Stop) { err = crash })
			do(item)
			return nil
		})
	}
	if crash := group.Wait(); crash != nil {
		panic(crash)
	}
}
