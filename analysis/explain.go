package analysis

import (
	"context"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/redact"
	"github.com/leadline-bot/leadline/analysis/internal/review"
	"github.com/leadline-bot/leadline/analysis/report"
)

// Explain says, for each file that is one of the paths or lies under one, which units read it and what coverage
// a review would give an edit of it. Paths start at the top of the tree, which is ".".
func Explain(ctx context.Context, files *Tree, paths []string, options Options) ([]report.File, error) {
	e, err := newEngine(ctx, files, options)
	if err != nil {
		return nil, err
	}
	defer e.close()
	e.enterStage("render")
	// As in a review, a submodule counts as one path.
	asked := slices.DeleteFunc(tree.Changed(tree.FromMap(nil), files.files), func(file string) bool {
		return !slices.ContainsFunc(paths, func(name string) bool { return tree.Under(file, path.Clean(name)) })
	})
	explained, err := review.Explain(ctx, e.fetcher.WithSubmodules(ctx, files.files, nil), asked, e.discovery)
	return explained, new(redact.Redactor).Error(err)
}

// Resolve returns where a path of the tree leads through its symbolic links, and whether anything is there.
// A path in a submodule leads to that submodule.
func (t *Tree) Resolve(name string) (string, bool) {
	sealed := t.files.Sealed()
	resolved, err := sealed.Resolve(name)
	if err != nil {
		return name, false
	}
	return resolved, sealed.Stat(resolved) != tree.Missing
}
