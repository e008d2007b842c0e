package flux

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// copyOperation is one copy operation of an ArtifactGenerator: what lies at from in a source appears at to.
type copyOperation struct {
	alias, from, to string
	// glob matches the copied files in the source.
	glob    string
	exclude []string
	// plain is false when files are merged or unpacked.
	plain bool
}

func readCopyOperation(operation object.Node) copyOperation {
	alias, from, _ := strings.Cut(strings.TrimPrefix(operation.Get("from").Str(), "@"), "/")
	_, to, _ := strings.Cut(operation.Get("to").Str(), "/")
	strategy := operation.Get("strategy").Str()
	c := copyOperation{
		alias: alias, from: inside(".", from), to: inside(".", to), glob: inside(".", from),
		exclude: operation.Get("exclude").Strings(), plain: strategy == "" || strategy == "Overwrite",
	}
	switch contents := strings.TrimSuffix(c.from, "/**"); {
	case strings.ContainsAny(contents, "*?[{"):
		// The matches of any other glob keep their whole path.
		c.from = "."
	case contents != c.from:
		c.from = contents
	case to == "" || strings.HasSuffix(to, "/") || path.Ext(c.from) == "":
		c.to, c.glob = path.Join(c.to, path.Base(c.from)), path.Join(c.from, "**")
	}
	return c
}

// origin gives the folder of the source that stands for a folder of the artifact, if there is one.
func (c copyOperation) origin(dir string) (string, bool) {
	if tree.Under(dir, c.to) {
		return path.Join(c.from, below(dir, c.to)), c.plain
	}
	parent, aligned := strings.CutSuffix("/"+c.from, "/"+below(c.to, dir))
	return inside(".", parent), aligned && c.plain
}

// below is the part of name that lies under dir.
func below(name, dir string) string {
	if dir == "." {
		return name
	}
	return strings.TrimPrefix(name[len(dir):], "/")
}

// locateGenerated traces a folder of an ExternalArtifact back to the source that it is copied from.
// One that no generator makes is declared outside git, and can be this repository like any other such source.
func (p planner) locateGenerated(id object.ID, dir string) (location, *unit.Stop) {
	generators := p.world.List(generatorGroup, "ArtifactGenerator")
	for _, generator := range generators {
		inNamespace := generator.Namespace == "" || generator.Namespace == id.Namespace
		for _, artifact := range generator.Get("spec", "artifacts").Items() {
			if inNamespace && artifact.Get("name").Str() == id.Name {
				return p.locateCopied(artifact, id, dir)
			}
		}
	}
	namesByPattern := func(generator *object.Object) bool { return generator.Get("spec", "pathPattern").Exists() }
	if !slices.ContainsFunc(generators, namesByPattern) {
		if found, stop := p.locateIn(id, nil, dir); stop == nil {
			return found, nil
		}
	}
	return location{}, unit.Skipped("no ArtifactGenerator in the repository names its source %s", id).
		WithRemedy(unit.AddSource)
}

func (p planner) locateCopied(artifact object.Node, id object.ID, dir string) (location, *unit.Stop) {
	var all, within []copyOperation
	for _, operation := range artifact.Get("copy").Items() {
		c := readCopyOperation(operation)
		all = append(all, c)
		if tree.Under(dir, c.to) || tree.Under(c.to, dir) {
			within = append(within, c)
		}
	}
	if len(within) == 0 {
		return location{}, at(p.spec("path"), unit.Failed("nothing is copied to %s in %s", dir, id))
	}
	alias := within[0].alias
	origin, _ := within[0].origin(dir)
	sources := artifact.Object.Get("spec", "sources").Items()
	i := slices.IndexFunc(sources, func(source object.Node) bool { return source.Get("alias").Str() == alias })
	hasOtherOrigin := func(c copyOperation) bool {
		own, traced := c.origin(dir)
		return !traced || c.alias != alias || own != origin
	}
	if i < 0 || sources[i].Get("kind").Str() == "ExternalArtifact" || slices.ContainsFunc(within, hasOtherOrigin) {
		return location{}, unit.Skipped("%s in %s is put together from several places", dir, id)
	}
	found, stop := p.locate(sources[i], origin)
	for _, c := range all {
		if c.alias != alias || path.Join(origin, relative(dir, c.to)) != c.from {
			// The copy lands where the source has something else, or nothing.
			found.Elsewhere = append(found.Elsewhere, path.Join(found.Dir, relative(dir, c.to)))
			continue
		}
		found.Copied = append(found.Copied, path.Join(found.Root, c.glob))
		for _, pattern := range c.exclude {
			found.Excluded += "\n" + pattern + "\n/" + path.Join(c.from, pattern)
		}
	}
	return found, stop
}

// relative gives the path of name as seen from the folder dir.
func relative(dir, name string) string {
	up := "."
	for ; !tree.Under(name, dir); dir = path.Dir(dir) {
		up = path.Join(up, "..")
	}
	return path.Join(up, below(name, dir))
}
