package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// Role is what a render would take a file for.
type Role int

// The roles. Where a file has several, the later one tells more.
const (
	// Nearby is a file that only lies in a folder which is read. A plugin could take it.
	Nearby Role = iota + 1
	// Data is a file that a chart's templates can ask for.
	Data
	// Part is a patch, a generator's file, a template, or whatever else is no whole object.
	Part
	// Values is a file of Helm values.
	Values
	// Resource holds whole objects.
	Resource
)

// Roles tells, for those of the paths that the closures can read, what a render would take each for.
// The paths are in order.
func Roles(closures []*Closure, paths []string) map[string]Role {
	roles := map[string]Role{}
	Visit(closures, map[*Closure]bool{}, func(c *Closure) bool {
		for _, file := range c.among(paths) {
			roles[file] = max(roles[file], c.roleOf(file))
		}
		return true
	})
	return roles
}

// among lists those of the paths that the closure itself can read.
func (c *Closure) among(paths []string) (held []string) {
	for _, file := range c.files {
		if _, found := slices.BinarySearch(paths, file); found {
			held = append(held, file)
		}
	}
	if c.anywhere {
		held = append(held, slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
			return !isJsonnet(file)
		})...)
	}
	if c.dir == "" {
		return held
	}
	prefix := strings.TrimPrefix(c.dir+"/", "./")
	first, _ := slices.BinarySearch(paths, prefix)
	for _, file := range paths[first:] {
		if !strings.HasPrefix(file, prefix) {
			break
		}
		if c.whole || (isSourceOverride(file) && path.Dir(file) == c.dir) {
			held = append(held, file)
		}
	}
	return held
}

func isJsonnet(file string) bool {
	return path.Ext(file) == ".jsonnet" || path.Ext(file) == ".libsonnet"
}

// sourceOverride starts the names of the files that override an Application's source from inside its folder.
const sourceOverride = ".argocd-source"

func isSourceOverride(file string) bool { return strings.HasPrefix(path.Base(file), sourceOverride) }

func (c *Closure) roleOf(file string) Role {
	switch {
	case c.values && c.dir == "":
		return Values
	case c.values:
		return Nearby
	case c.dir == "", slices.Contains(c.resources, file):
		return Resource
	case isJsonnet(file), isSourceOverride(file):
		return Part
	case c.chart:
		return c.roleInChart(file)
	case c.kustomization != "":
		return Part
	case manifests.HasExtension(file) && path.Dir(file) == c.dir:
		return Resource
	}
	return Nearby
}

func (c *Closure) roleInChart(file string) Role {
	switch first, _, _ := strings.Cut(strings.TrimPrefix(file, c.dir+"/"), "/"); first {
	case "values.yaml":
		return Values
	case "crds":
		return Resource
	case "Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock", "values.schema.json", "templates",
		".helmignore":
		return Part
	case "charts":
		// A chart in there has a closure of its own.
		if path.Ext(file) == ".tgz" {
			return Part
		}
	default:
		if c.Mentions(ChartFiles) && !naming.IsBesideChart(first) && path.Ext(file) != ".md" {
			return Data
		}
	}
	return Nearby
}

// Kustomizations lists the kustomization files of the closures, and of all that they use.
func Kustomizations(closures []*Closure) (files []string) {
	Visit(closures, map[*Closure]bool{}, func(c *Closure) bool {
		if c.kustomization != "" {
			files = append(files, c.kustomization)
		}
		return true
	})
	return files
}
