package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render"
)

// RootFinder is a Controller that people run on files of its own, as they do helmfile.
type RootFinder interface {
	// Roots leaves out the files that another of its roots includes. It is asked once for each tree.
	Roots(Files) []Root
}

// Root is one run of such a tool. Its spec declares owners, in unit.Result.Declared.
// Each root is a cluster of its own, of which nothing else is known.
type Root struct {
	File string
	// Environment tells the roots of one file apart, and is what people call the cluster. It can be empty.
	Environment string
	Evidence    string
	Plan        unit.Plan
}

// Files is what a RootFinder can see of a tree.
type Files struct{ workspace *workspace }

// Tree returns the files.
func (f Files) Tree() *tree.Tree { return f.workspace.files }

// Scanner finds files by what they mention.
func (f Files) Scanner() *scan.Scanner { return f.workspace.scanner }

// Render renders a spec in a worker, or takes its result from the cache. It is safe for concurrent use.
func (f Files) Render(spec unit.Spec) *unit.Result { return f.workspace.render(spec, nil, false) }

// RenderAtBase is Render in the tree that a head is compared with. It returns nil for any other tree.
func (f Files) RenderAtBase(spec unit.Spec) *unit.Result {
	w := f.workspace
	if w.known.baseFiles == nil {
		return nil
	}
	return w.options.Renderer.Render(w.ctx, render.Job{Spec: spec, Tree: w.known.baseFiles})
}

// foundRoots leaves a file to the operator's plugin, if one renders its folder.
func (w *workspace) foundRoots(plugins []*root) (roots []*root) {
	for _, controller := range w.options.Controllers {
		finder, finds := controller.(RootFinder)
		if !finds {
			continue
		}
		for _, found := range finder.Roots(Files{w}) {
			if w.options.Config.Ignores(found.File) || underAny(found.File, plugins) {
				continue
			}
			candidate := scan.Candidate{Kind: found.Plan.Kind, Dir: path.Dir(found.File), Files: []string{found.File}}
			roots = append(roots, &root{
				Candidate: candidate, found: &found, foundAs: w.plainName(found.File),
				environment: found.Environment, canHoldOwners: true,
			})
		}
	}
	return roots
}

// plainName leaves out .gotmpl, so that a file which only gains or loses that ending is the same root.
func (w *workspace) plainName(file string) string {
	if plain := strings.TrimSuffix(file, ".gotmpl"); w.files.Stat(plain) == tree.Missing {
		return plain
	}
	return file
}

func underAny(file string, roots []*root) bool {
	return slices.ContainsFunc(roots, func(r *root) bool { return tree.Under(file, r.Dir) })
}
