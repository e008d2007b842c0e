// Package tree is a read-only file tree with edits laid over it. Paths are relative to
// the root, which is ".", and they and symbolic links resolve only inside the tree.
package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// FS is what a render may do with a tree. A missing path gives an error that wraps fs.ErrNotExist.
type FS interface {
	// ReadFile returns bytes that the caller must not change.
	ReadFile(name string) ([]byte, error)
	// ReadDir lists a folder in order of name. A link counts as what it points at.
	ReadDir(name string) ([]Entry, error)
	Stat(name string) Kind
}

// Kind is what a path holds.
type Kind uint8

// The kinds of path.
const (
	Missing Kind = iota
	File
	Dir
)

// Entry is one name in a folder.
type Entry struct {
	Name string
	Kind Kind
	// Link is set for a symbolic link. One that leads nowhere, or outside the tree, is Missing.
	Link bool
	// Submodule is set for a submodule. Reading below it fetches it.
	Submodule bool
}

var (
	// ErrOutside is wrapped by the error for a path or link that leaves the tree.
	ErrOutside = errors.New("leads outside the repository")
	// ErrUnreadable is wrapped by errors that are not the repository's fault: a limit, or a damaged clone.
	ErrUnreadable = errors.New("cannot be read")
	// ErrTooLarge is wrapped, beside ErrUnreadable, for a file over the limit.
	ErrTooLarge = errors.New("over the fileSize limit")
)

// maxLinks ends a chain of links that leads back to itself.
const maxLinks = 40

// Walk calls visit for everything under dir, in order of name. visit can return fs.SkipDir for a folder.
func Walk(files FS, dir string, visit func(name string, entry Entry) error) error {
	return (&walker{files: files, top: dir, visit: visit}).walk(dir, 0)
}

type walker struct {
	files FS
	top   string
	visit func(name string, entry Entry) error
	// linkedEntries counts the entries that were reached through a link to a folder.
	linkedEntries int
}

// walk visits a folder that was reached through that many links.
func (w *walker) walk(dir string, links int) error {
	entries, err := w.files.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if links > 0 {
			w.linkedEntries++
		}
		if w.linkedEntries > maxLinkedEntries {
			return fmt.Errorf("%s %w: links to folders lead to more than the limit of %d entries",
				w.top, ErrUnreadable, maxLinkedEntries)
		}
		name := path.Join(dir, entry.Name)
		err := w.visit(name, entry)
		switch {
		case err != nil || entry.Kind != Dir:
		case !entry.Link:
			err = w.walk(name, links)
		case links < maxLinkedFolders:
			err = w.walk(name, links+1)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

// maxLinkedFolders is how many linked folders a walk follows inside one another.
const maxLinkedFolders = 3

// maxLinkedEntries ends a walk that a few links to their own folder would make endless.
const maxLinkedEntries = 50_000

// Under reports whether name is dir or lies inside it.
func Under(name, dir string) bool {
	return dir == "." || name == dir || (strings.HasPrefix(name, dir) && name[len(dir)] == '/')
}
