package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs/git"
)

// revision is the tree that `render` was pointed at.
type revision struct {
	files *analysis.Tree
	// repo is nil for a plain folder. top is where the files lie on disk, or empty for a bare repository.
	repo *git.Repo
	top  string
	// onDisk is set when the files are those on disk, and not a commit's.
	onDisk bool
}

// explain answers, for each path that the user typed, what a review would make of an edit.
func (r revision) explain(ctx context.Context, typed []string, options analysis.Options) (*report.Rendering, error) {
	rendering := &report.Rendering{Units: []report.RenderedUnit{}}
	var present []string
	for _, name := range typed {
		name, err := r.fromTop(name)
		if err != nil {
			return nil, err
		}
		asked := r.lookFor(ctx, name)
		if asked.Absent == "" {
			present = append(present, asked.Path)
		}
		if !slices.Contains(rendering.Asked, asked) {
			rendering.Asked = append(rendering.Asked, asked)
		}
	}
	var err error
	rendering.Files, err = analysis.Explain(ctx, r.files, present, options)
	return rendering, err
}

// fromTop takes a path from where the user stands. From outside the repository, a relative one that does not lead
// into it is taken from its top.
func (r revision) fromTop(typed string) (string, error) {
	name, standsInside := filepath.Clean(typed), false
	if r.top != "" {
		top, here := realPath(r.top), realPath(".")
		full := name
		if !filepath.IsAbs(name) {
			full = filepath.Join(here, name)
		}
		for _, one := range []string{full, realPath(full)} {
			if inside, err := filepath.Rel(top, one); err == nil && filepath.IsLocal(inside) {
				return filepath.ToSlash(inside), nil
			}
		}
		fromTop, err := filepath.Rel(top, here)
		standsInside = err == nil && filepath.IsLocal(fromTop)
	}
	if standsInside || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q lies outside the repository", typed)
	}
	return filepath.ToSlash(name), nil
}

// realPath follows the links in as much of a path as exists.
func realPath(name string) string {
	if full, err := filepath.Abs(name); err == nil {
		name = full
	}
	resolved, err := filepath.EvalSymlinks(name)
	switch parent := filepath.Dir(name); {
	case err == nil:
		return resolved
	case parent == name:
		return name
	default:
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
}

func (r revision) lookFor(ctx context.Context, name string) report.Asked {
	resolved, exists := r.files.Resolve(name)
	switch {
	case exists && resolved != name:
		how := "leads here through a link"
		if strings.HasPrefix(name, resolved+"/") {
			how = "lies in this submodule. A review sees only that the submodule moves"
		}
		return report.Asked{Path: resolved, Note: fmt.Sprintf("`%s` %s.", name, how)}
	case exists && r.isUncommitted(ctx, name):
		return report.Asked{Path: name, Note: "It is not committed, so only a review of this working tree sees it."}
	case exists:
		return report.Asked{Path: name}
	}
	asked := report.Asked{Path: name}
	switch info, err := os.Lstat(filepath.Join(r.top, name)); {
	case r.top == "" || err != nil:
		asked.Absent = "no such file"
	case !r.onDisk:
		asked.Absent = "not in that revision, only in the working tree"
	case info.Mode()&os.ModeSymlink != 0:
		asked.Absent = "a link that leads to no file of the repository"
	case info.IsDir():
		asked.Absent = "a folder with no file that git would take: it is empty, or git ignores it"
	default:
		asked.Absent = "git ignores it, so no review sees it"
	}
	return asked
}

func (r revision) isUncommitted(ctx context.Context, name string) bool {
	if r.repo == nil || !r.onDisk {
		return false
	}
	head, err := analysis.Commit(ctx, r.repo, "HEAD")
	if err != nil {
		// The repository has no commit yet.
		return true
	}
	_, committed := head.Resolve(name)
	return !committed
}
