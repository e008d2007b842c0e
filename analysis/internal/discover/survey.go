package discover

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// This file tells what an edit of some files would reach, with no edit at hand. The paths are always in order.

// Survey discovers one tree as Change would if the paths were edited. inspect gets the units that can read them,
// each paired with itself, and returns the paths that they do not check in full. Its last call has the result.
func Survey(
	ctx context.Context, files *tree.Tree, paths []string, options Options, inspect func(*Graph, []Pair) []string,
) error {
	d := &discovery{ctx: ctx, options: options, base: side{done: true}, head: side{files: files}}
	d.inspect = func(_, g *Graph) Inspection {
		touches, everything := scan.Touching(paths), redirectsReads(g, g, paths)
		nodes := slices.DeleteFunc(slices.Clone(g.nodes), func(n *Node) bool {
			return !everything && !n.Generator && !touches(n.closures)
		})
		RenderAll(nodes)
		var pairs []Pair
		for _, n := range nodes {
			pairs = append(pairs, Pair{Before: n, After: n})
		}
		return Inspection{Rendered: pairs, Unchecked: inspect(g, pairs)}
	}
	return d.run()
}

// Defined lists, for each of the paths, the units whose owner, source or values are written in it.
func (g *Graph) Defined(paths []string) map[string][]*Node {
	defined := map[string][]*Node{}
	for _, n := range g.nodes {
		if n.Owner == nil {
			continue
		}
		var files []string
		for _, o := range append(slices.Clone(n.lookedUp), n.Owner) {
			if o.Origin.Generated {
				// Any file that its generator names may hold the values.
				files = append(files, g.generatorInputs(o)...)
			} else if !o.Origin.Remote {
				files = append(files, o.Origin.Path)
			}
		}
		for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
			if _, asked := slices.BinarySearch(paths, file); asked {
				defined[file] = append(defined[file], n)
			}
		}
	}
	for _, nodes := range defined {
		RenderAll(nodes)
	}
	return defined
}

// generatorInputs lists the files whose text a generated ConfigMap holds.
func (g *Graph) generatorInputs(o *object.Object) (files []string) {
	texts := o.Get("data").StringMap()
	for _, file := range g.scanner.Closure(unit.Input{Path: path.Dir(o.Origin.Path)}).Files() {
		for _, text := range texts {
			if text != "" && string(g.files.Content(file)) == text {
				files = append(files, file)
			}
		}
	}
	return files
}

// DependsOn reports whether the unit's objects change when a file is emptied.
func (n *Node) DependsOn(file string) bool {
	g := n.graph
	edited := g.files.With(map[string][]byte{file: []byte("\n")})
	job := render.Job{Spec: n.Spec, Tree: edited, APIs: n.cluster.config.APIVersions, Scratch: true}
	same := func(a, b *object.Object) bool { return bytes.Equal(a.JSON, b.JSON) }
	return !slices.EqualFunc(g.options.Renderer.Render(g.ctx, job).Objects, n.bare().Objects, same)
}

// PassedBy says, for each of the paths, why the units that might be expected to read it do not.
func (g *Graph) PassedBy(paths []string) map[string][]string {
	notes := map[string][]string{}
	add := func(file, note string) {
		if !slices.Contains(notes[file], note) {
			notes[file] = append(notes[file], note)
		}
	}
	for _, n := range g.nodes {
		for _, input := range n.Spec.Inputs() {
			switch {
			case n.Generator:
			case input.Source.Kind == unit.SelfAt:
				for file := range scan.Roles([]*scan.Closure{g.scanner.Closure(input)}, paths) {
					add(file, fmt.Sprintf("%s is pinned to %s, so an edit does not reach it.", n.Name(), input.Source))
				}
			case input.Source.Local():
				for _, file := range n.unread(under(paths, input.Path)) {
					if why := n.excludes(file); why != "" {
						add(file, fmt.Sprintf("%s leaves it out: %s.", n.Name(), why))
					}
				}
			}
		}
	}
	return notes
}

func under(paths []string, dir string) []string {
	prefix := strings.TrimPrefix(path.Clean(dir)+"/", "./")
	first, _ := slices.BinarySearch(paths, prefix)
	end := first
	for end < len(paths) && strings.HasPrefix(paths[end], prefix) {
		end++
	}
	return paths[first:end]
}

func (n *Node) unread(paths []string) []string {
	if len(paths) == 0 || n.Rendered().Stop != nil {
		return nil
	}
	read := slices.Sorted(slices.Values(n.read(paths)))
	return slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
		_, found := slices.BinarySearch(read, file)
		return found
	})
}

func (n *Node) excludes(file string) string {
	for _, release := range n.Rendered().Releases {
		if release.Source.Local() && helm.Ignores(n.graph.files, release.Dir, file) {
			return "`.helmignore` names it"
		}
	}
	if spec, can := n.Spec.(unit.Excluder); can {
		return spec.Excludes(n.graph.files, file)
	}
	return ""
}
