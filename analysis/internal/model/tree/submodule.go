package tree

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/leadline-bot/leadline/vcs/git"
)

// A submodule is a folder whose files are fetched when something first reads below it. Paths and Changed list
// none of them, so what only searches the tree finds nothing there, and fetches nothing.

// Submodule is what a tree says of a submodule.
type Submodule struct {
	// Module has only its Path if .gitmodules does not name it. Fault says why that file cannot be used.
	git.Module
	Fault error
	// Commit is empty in a tree of a folder. Files is set there if the submodule is checked out.
	Commit string
	Files  *Tree
}

// Opener gives a submodule's files.
type Opener func(Submodule) (*Tree, error)

// SubmoduleError is the error for a path in a submodule that is out of reach. Stat calls such a path missing.
type SubmoduleError struct{ Err error }

func (e SubmoduleError) Error() string { return e.Err.Error() }

// Unwrap returns the opener's error.
func (e SubmoduleError) Unwrap() error { return e.Err }

// gitlink is what a submodule is pinned to.
type gitlink struct {
	// id is the commit, or names the content of files.
	id    string
	files *Tree
}

// mount is a submodule in one tree, and in the edited copies of that tree.
type mount struct {
	gitlink
	describe func() Submodule
	open     func() (*Tree, error)
	// tried is set once open has returned.
	tried atomic.Bool
}

func newMount(link gitlink, describe func() Submodule, open func() (*Tree, error)) *mount {
	m := &mount{gitlink: link, describe: describe}
	m.open = sync.OnceValues(func() (*Tree, error) {
		defer m.tried.Store(true)
		return open()
	})
	return m
}

// opened returns the files if they were fetched already, or else nil.
func (m *mount) opened() *Tree {
	if !m.tried.Load() {
		return nil
	}
	files, _ := m.open()
	return files
}

// view says what a tree shows of its submodules.
type view uint8

const (
	whole view = iota
	hollow
	sealed
)

var empty = newTree(nil, nil)

// mounted makes a tree whose submodules are as its own .gitmodules describes them.
func mounted(files map[string]*blob, links map[string]gitlink, opener Opener) *Tree {
	modules := sync.OnceValues(func() (map[string]git.Module, error) { return modulesIn(files) })
	mounts := make(map[string]*mount, len(links))
	for dir, link := range links {
		describe := func() Submodule {
			byPath, err := modules()
			described := Submodule{Module: byPath[dir], Fault: err, Files: link.files}
			if described.Path = dir; link.files == nil {
				described.Commit = link.id
			}
			return described
		}
		mounts[dir] = newMount(link, describe, func() (*Tree, error) {
			if opener == nil {
				return nil, fmt.Errorf("the submodule %s %w here", dir, ErrUnreadable)
			}
			return opener(describe())
		})
	}
	t := newTree(files, mounts)
	t.opener = opener
	return t
}

// modulesIn reads .gitmodules, by the paths that it names. Like git, it takes no link for that file.
func modulesIn(files map[string]*blob) (map[string]git.Module, error) {
	file := files[git.ModulesFile]
	if file == nil || file.link {
		return nil, nil
	}
	content, err := file.content()
	if err != nil {
		return nil, unreadable(git.ModulesFile, err)
	}
	modules, err := git.ParseModules(content)
	byPath := map[string]git.Module{}
	for _, module := range modules {
		byPath[path.Clean(module.Path)] = module
	}
	return byPath, err
}

func (t *Tree) gitlinks() map[string]gitlink {
	links := make(map[string]gitlink, len(t.mounts))
	for dir, m := range t.mounts {
		links[dir] = m.gitlink
	}
	return links
}

// Opening returns the tree with a way to fetch its submodules.
func (t *Tree) Opening(opener Opener) *Tree {
	if len(t.mounts) == 0 {
		// An edited copy can gain a submodule.
		opening := *t
		opening.opener = opener
		return &opening
	}
	opening := mounted(t.files, t.gitlinks(), opener)
	opening.index = t.index
	return opening
}

// Hollow returns the tree as a checkout without submodules has it: each is an empty folder.
func (t *Tree) Hollow() *Tree { return t.viewed(hollow) }

// Sealed returns the tree for a scan that must fetch nothing. Each submodule is one file there, which cannot be
// read, and every path in it resolves to that file.
func (t *Tree) Sealed() *Tree { return t.viewed(sealed) }

func (t *Tree) viewed(as view) *Tree {
	if len(t.mounts) == 0 {
		return t
	}
	viewed := *t
	viewed.view = as
	return &viewed
}

// Unpacked returns the tree with the files of the submodules that were fetched so far among its own.
func (t *Tree) Unpacked() *Tree {
	if len(t.mounts) == 0 {
		return t
	}
	files := maps.Clone(t.files)
	for dir, m := range t.mounts {
		if inner := m.opened(); inner != nil {
			for name, file := range inner.Unpacked().files {
				files[dir+"/"+name] = file
			}
		}
	}
	return newTree(files, nil)
}

// Awaits reports whether reading a path, or listing it, has to wait for a submodule to be fetched.
func (t *Tree) Awaits(name string) (waits bool) {
	if len(t.mounts) > 0 {
		probe := *t
		probe.insteadOfFetch = func() { waits = true }
		_, _ = probe.ReadDir(name)
	}
	return waits
}

// Submodule returns the submodule of this repository that a path is, or lies in, or "".
func (t *Tree) Submodule(name string) string {
	for end := 1; len(t.mounts) > 0 && end <= len(name); end++ {
		if (end == len(name) || name[end] == '/') && t.mounts[name[:end]] != nil {
			return name[:end]
		}
	}
	return ""
}

// InSubmodule reports whether a path of a whole tree leads into a submodule. It fetches nothing.
func InSubmodule(files FS, name string) bool {
	t, is := files.(*Tree)
	if !is || len(t.mounts) == 0 {
		return false
	}
	resolved, _ := t.Sealed().Resolve(name)
	return t.mounts[resolved] != nil
}

// SubmoduleAt describes the submodule at a path. It is the zero value if there is none.
func (t *Tree) SubmoduleAt(dir string) Submodule {
	if m := t.mounts[dir]; m != nil {
		return m.describe()
	}
	return Submodule{}
}

// Readdressed lists, in order, the submodules that .gitmodules has fetched in another way, or in only one tree.
func Readdressed(base, head *Tree) (dirs []string) {
	if base.BlobID(git.ModulesFile) == head.BlobID(git.ModulesFile) {
		return nil
	}
	for _, t := range []*Tree{base, head} {
		for dir := range t.mounts {
			if was, is := base.SubmoduleAt(dir), head.SubmoduleAt(dir); was.URL != is.URL || was.Update != is.Update {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// holder returns the tree whose own entry a clean path is, and its path there.
func (t *Tree) holder(name string) (*Tree, string, error) {
	in := t
	for dir := in.Submodule(name); dir != "" && dir != name; dir = in.Submodule(name) {
		inner, err := t.enter(in.mounts[dir])
		if err != nil {
			return empty, name, err
		}
		in, name = inner, name[len(dir)+1:]
	}
	return in, name, nil
}

// enter returns a submodule's files as this tree shows them. The submodule can be a nested one.
func (t *Tree) enter(m *mount) (*Tree, error) {
	if t.view != whole {
		return empty, nil
	}
	if t.insteadOfFetch != nil && !m.tried.Load() {
		t.insteadOfFetch()
		return empty, nil
	}
	files, err := m.open()
	if err != nil {
		return nil, SubmoduleError{err}
	}
	return files, nil
}

// IsOutOfReach reports whether an error is that of a submodule which could not be fetched.
func IsOutOfReach(err error) bool {
	_, is := errors.AsType[SubmoduleError](err)
	return is
}

// with returns the submodule with those of the edits that lie under dir.
func (m *mount) with(dir string, edits map[string][]byte) *mount {
	inside := map[string][]byte{}
	for name, content := range edits {
		if rest, under := strings.CutPrefix(name, dir+"/"); under {
			inside[rest] = content
		}
	}
	if len(inside) == 0 {
		return m
	}
	return newMount(m.gitlink, m.describe, func() (*Tree, error) {
		files, err := m.open()
		if err != nil {
			return nil, err
		}
		return files.With(inside), nil
	})
}
