package tree

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/config"
)

// FromFolder makes a tree of a folder on disk, without its .git.
func FromFolder(dir string, limit config.Size) (*Tree, error) {
	files, checkouts := map[string]*blob{}, map[string]bool{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			if checkouts[path.Dir(name)] = true; entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if b := diskBlob(dir+"/"+name, limit); b != nil {
			files[name] = b
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the folder %s: %w", dir, err)
	}
	return withCheckouts(files, checkouts, "."), nil
}

// withCheckouts makes a tree of a folder's files, in which what .gitmodules names is a submodule
// if it is empty or has a .git of its own.
func withCheckouts(files map[string]*blob, checkouts map[string]bool, dir string) *Tree {
	links := map[string]gitlink{}
	// A file that cannot be used names no submodule.
	modules, _ := modulesIn(files)
	for _, top := range slices.Sorted(maps.Keys(modules)) {
		if !isSafePath(top) || files[top] != nil || liesInAny(top, files, links) {
			continue
		}
		inner := map[string]*blob{}
		for name, file := range files {
			if Under(name, top) {
				inner[name[len(top)+1:]] = file
			}
		}
		switch {
		case len(inner) == 0:
			links[top] = gitlink{}
		case checkouts[path.Join(dir, top)]:
			maps.DeleteFunc(files, func(name string, _ *blob) bool { return Under(name, top) })
			id := contentID(inner)
			links[top] = gitlink{id: id, files: withCheckouts(inner, checkouts, path.Join(dir, top))}
		}
	}
	return mounted(files, links, nil)
}

// liesInAny reports whether a file or a submodule stands where a path needs a folder.
func liesInAny(name string, files map[string]*blob, links map[string]gitlink) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, linked := links[dir]; linked || files[dir] != nil {
			return true
		}
	}
	return false
}

func contentID(files map[string]*blob) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		hash.Write(fmt.Appendf(nil, "%q %t %s\n", name, files[name].link, files[name].id()))
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
