package git

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// CloneOf opens this clone's own copy of a submodule, if that holds the commit, or returns nil.
// A copy outside the repository does not count, wherever a link or the submodule's name leads. Close it after use.
func (r *Repo) CloneOf(ctx context.Context, module Module, commit string) *Repo {
	for _, clone := range r.clonesOf(ctx, module) {
		if _, err := clone.Resolve(ctx, commit); err == nil {
			return clone
		}
	}
	return nil
}

// clonesOf lists the one in the working tree first. The others outlive the submodule's folder.
func (r *Repo) clonesOf(ctx context.Context, module Module) (clones []*Repo) {
	listed, err := r.line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir")
	if err != nil {
		return nil
	}
	inside := strings.Split(listed, "\n")
	var places []string
	if !r.bare && fs.ValidPath(module.Path) {
		if dir, err := r.line(ctx, "rev-parse", "--resolve-git-dir", module.Path+"/.git"); err == nil {
			if !filepath.IsAbs(dir) {
				dir = r.dir + "/" + dir
			}
			places = append(places, dir)
		}
	}
	if fs.ValidPath(module.Name) {
		for _, gitDir := range slices.Compact(slices.Clone(inside)) {
			places = append(places, gitDir+"/modules/"+module.Name)
		}
	}
	inside = append(inside, r.dir)
	for _, place := range places {
		dir := realPath(place)
		holds := func(top string) bool { return realPath(top) != "" && strings.HasPrefix(dir, realPath(top)+"/") }
		if slices.ContainsFunc(inside, holds) {
			// The copy's own settings can name a working tree that is gone.
			env := slices.Concat(r.env, []string{"GIT_DIR=" + dir, "GIT_WORK_TREE=" + dir})
			clones = append(clones, &Repo{dir: dir, bare: true, env: env})
		}
	}
	return clones
}

// realPath is a path without links, or "" if it leads nowhere.
func realPath(name string) string {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return ""
	}
	if resolved, err = filepath.Abs(resolved); err != nil {
		return ""
	}
	// The working folder can be reached through a link too.
	resolved, _ = filepath.EvalSymlinks(resolved)
	return resolved
}

// checkedOut returns the commit that a submodule's folder is on, or else the one that the index has.
func (r *Repo) checkedOut(ctx context.Context, submodule File) string {
	for _, clone := range r.clonesOf(ctx, Module{Path: submodule.Path}) {
		if commit, err := clone.Resolve(ctx, "HEAD"); err == nil {
			return commit
		}
	}
	return submodule.Blob
}

// SeemsUnpushed reports whether no tag and no remote's branch holds a commit. A shallow clone cannot tell.
func (r *Repo) SeemsUnpushed(ctx context.Context, commit string) bool {
	holder, err := r.line(ctx, "for-each-ref", "--count=1", "--contains="+commit, "refs/remotes", "refs/tags")
	if err != nil || holder != "" {
		return false
	}
	shallow, _ := r.line(ctx, "rev-parse", "--is-shallow-repository")
	return shallow == "false"
}
