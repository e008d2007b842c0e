package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// Tree is an immutable set of files. It is safe for concurrent use.
type Tree struct {
	files map[string]*blob
	// submodules holds the commit of each submodule, by its path. Their files are not in the tree.
	submodules map[string]string
	// index is shared by trees that hold the same paths.
	index   func() *index
	fetched Fetched
}

// Fetched holds the sizes in bytes of the archive that a chart came in, and of the index that listed it.
type Fetched struct{ Archive, Index int }

// Fetched is zero for a tree that is no fetched chart.
func (t *Tree) Fetched() Fetched { return t.fetched }

// FetchedAs returns the tree with those sizes.
func (t *Tree) FetchedAs(sizes Fetched) *Tree {
	marked := *t
	marked.fetched = sizes
	return &marked
}

// index holds what follows from a tree's paths alone.
type index struct {
	paths    []string
	children map[string][]string
	links    []string
}

func newTree(files map[string]*blob) *Tree {
	return &Tree{files: files, index: sync.OnceValue(func() *index { return newIndex(files) })}
}

func newIndex(files map[string]*blob) *index {
	x := &index{paths: slices.Sorted(maps.Keys(files)), children: map[string][]string{".": nil}}
	for _, name := range x.paths {
		if files[name].link {
			x.links = append(x.links, name)
		}
		for known := false; !known; {
			dir, base := ".", name
			if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
				dir, base = name[:slash], name[slash+1:]
			}
			_, known = x.children[dir]
			x.children[dir] = append(x.children[dir], base)
			name = dir
		}
	}
	for _, names := range x.children {
		slices.Sort(names)
	}
	return x
}

// FromMap makes a tree of the given files.
func FromMap(files map[string][]byte) *Tree {
	blobs := make(map[string]*blob, len(files))
	for name, content := range files {
		if fs.ValidPath(path.Clean(name)) {
			blobs[path.Clean(name)] = memoryBlob(content)
		}
	}
	return newTree(blobs)
}

// With returns the tree with some files replaced or added. A nil content removes the file.
func (t *Tree) With(edits map[string][]byte) *Tree {
	files, samePaths := maps.Clone(t.files), true
	for name, content := range edits {
		old := files[name]
		samePaths = samePaths && old != nil && !old.link && content != nil
		if content == nil {
			delete(files, name)
		} else {
			files[name] = memoryBlob(content)
		}
	}
	edited := newTree(files)
	edited.submodules = t.submodules
	if samePaths {
		edited.index = t.index
	}
	return edited
}

// Taking returns the tree with the named paths taken from other. Those that other lacks are removed.
func (t *Tree) Taking(other *Tree, names []string) *Tree {
	files := maps.Clone(t.files)
	for _, name := range names {
		files[name] = other.files[name]
		if files[name] == nil {
			delete(files, name)
		}
	}
	taken := newTree(files)
	taken.submodules = t.submodules
	return taken
}

// Submodule returns the submodule that a path is, or lies in, or "".
func (t *Tree) Submodule(name string) string {
	for dir := range t.submodules {
		if Under(name, dir) {
			return dir
		}
	}
	return ""
}

// Paths lists every file and link in order. The caller must not change the list.
func (t *Tree) Paths() []string { return t.index().paths }

// Links lists the symbolic links.
func (t *Tree) Links() []string { return t.index().links }

// Resolve cleans a path and follows its links. The result need not exist.
func (t *Tree) Resolve(name string) (string, error) {
	if len(t.Links()) == 0 && fs.ValidPath(name) {
		return name, nil
	}
	resolved := path.Clean(name)
	for range maxLinks {
		if !fs.ValidPath(resolved) {
			return "", &fs.PathError{Op: "read", Path: name, Err: ErrOutside}
		}
		link := t.firstLink(resolved)
		if link == "" {
			return resolved, nil
		}
		target, err := t.files[link].content()
		if err != nil {
			return "", unreadable(link, err)
		}
		if path.IsAbs(string(target)) {
			return "", &fs.PathError{Op: "read", Path: name, Err: ErrOutside}
		}
		resolved = path.Join(path.Dir(link), string(target), resolved[len(link):])
	}
	return "", &fs.PathError{Op: "read", Path: name, Err: errors.New("too many symbolic links")}
}

func (t *Tree) firstLink(name string) string {
	for end := 1; end <= len(name); end++ {
		if end == len(name) || name[end] == '/' {
			if file := t.files[name[:end]]; file != nil && file.link {
				return name[:end]
			}
		}
	}
	return ""
}

// Stat implements FS.
func (t *Tree) Stat(name string) Kind {
	resolved, err := t.Resolve(name)
	if err != nil {
		return Missing
	}
	if t.files[resolved] != nil {
		return File
	}
	if _, found := t.index().children[resolved]; found {
		return Dir
	}
	return Missing
}

// ReadFile implements FS.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	resolved, err := t.Resolve(name)
	if err != nil {
		return nil, err
	}
	file := t.files[resolved]
	if file == nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	content, err := file.content()
	if err != nil {
		return nil, unreadable(name, err)
	}
	return content, nil
}

// unreadable does not wrap a cause that says "does not exist": the tree has the file, whatever became of it on disk.
func unreadable(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New(err.Error())
	}
	return fmt.Errorf("%s %w: %w", name, ErrUnreadable, err)
}

// Content is a file's content, or nil where there is none. A read that fails is not lost: Failures lists it.
func (t *Tree) Content(name string) []byte {
	content, _ := t.ReadFile(name)
	return content
}

// Failures lists the reads that have failed so far, in this tree or in one that shares its files.
func (t *Tree) Failures() []error {
	var failures []error
	for _, name := range t.Paths() {
		if file := t.files[name]; file.failed.Load() {
			_, err := file.content()
			failures = append(failures, unreadable(name, err))
		}
	}
	return failures
}

// ReadDir implements FS.
func (t *Tree) ReadDir(name string) ([]Entry, error) {
	dir, err := t.Resolve(name)
	if err != nil {
		return nil, err
	}
	names, found := t.index().children[dir]
	if !found {
		return nil, &fs.PathError{Op: "list", Path: name, Err: fs.ErrNotExist}
	}
	entries := make([]Entry, len(names))
	for i, child := range names {
		full := path.Join(dir, child)
		switch file := t.files[full]; {
		case file == nil:
			entries[i] = Entry{Name: child, Kind: Dir}
		case file.link:
			entries[i] = Entry{Name: child, Kind: t.Stat(full), Link: true}
		default:
			entries[i] = Entry{Name: child, Kind: File}
		}
	}
	return entries, nil
}

// BlobID identifies a file's content. It is empty where there is no file.
func (t *Tree) BlobID(name string) string {
	resolved, err := t.Resolve(name)
	if file := t.files[resolved]; err == nil && file != nil {
		return file.id()
	}
	return ""
}
