// Package tree is a read-only file tree with edits laid over it. Paths are relative to
// the root, which is ".", and they and symbolic links resolve only inside the tree.
package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	linked := 0
	return walk(files, dir, 0, func(name string, entry Entry, behindLink bool) error {
		if behindLink {
			if linked++; linked > maxLinkedEntries {
				return fmt.Errorf("%s %w: links to folders lead to more than the limit of %d entries", dir, ErrUnreadable, maxLinkedEntries)
			}
		}
		return visit(name, entry)
	})
}

func walk(files FS, dir string, links int, visit func(name string, entry Entry, behindLink bool) error) error {
	entries, err := files.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		err := visit(name, entry, links > 0)
		switch {
		case err != nil || entry.Kind != Dir:
		case !entry.Link:
			err = walk(files, name, links, visit)
		case links < maxLinkedFolders:
			err = walk(files, name, links+1, visit)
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
	return dir == "." || name == dir || len(name) > len(dir) && name[len(dir)] == '/' && name[:len(dir)] == dir
}

// Withheld names the tool that keeps a file's real content out of git, or returns "".
func Withheld(content []byte) string {
	switch {
	case bytes.HasPrefix(Text(content[:min(len(content), 64)]), []byte("version https://git-lfs")):
		return "Git LFS"
	case bytes.HasPrefix(content, []byte("\x00GITCRYPT")):
		return "git-crypt"
	}
	return ""
}

// Text returns a file's content as UTF-8, without a byte order mark.
func Text(content []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text
}
