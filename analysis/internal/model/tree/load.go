package tree

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs/git"
)

// blob is a file's content, or a link's target, read at most once.
type blob struct {
	link    bool
	id      func() string
	content func() ([]byte, error)
	// failed is set once a read has failed, whatever the reader made of that.
	failed atomic.Bool
}

func newBlob(link bool, read func() ([]byte, error)) *blob {
	b := &blob{link: link}
	b.content = sync.OnceValues(func() ([]byte, error) {
		content, err := read()
		// Most large files are no concern of a review, so one over the limit counts only where it is needed.
		b.failed.Store(err != nil && !errors.Is(err, ErrTooLarge))
		return content, err
	})
	return b
}

func memoryBlob(content []byte) *blob {
	return hashedBlob(false, func() ([]byte, error) { return content, nil })
}

// hashedBlob names its content as git would, so that it compares with a commit's files.
func hashedBlob(link bool, read func() ([]byte, error)) *blob {
	b := newBlob(link, read)
	b.id = sync.OnceValue(func() string {
		content, err := b.content()
		if err != nil {
			return "unreadable: " + err.Error()
		}
		hash := sha1.New()
		hash.Write(fmt.Appendf(nil, "blob %d\x00", len(content)))
		hash.Write(content)
		return fmt.Sprintf("%x", hash.Sum(nil))
	})
	return b
}

func gitBlob(repo *git.Repo, file git.File, limit config.Size) *blob {
	b := newBlob(file.Symlink, func() ([]byte, error) {
		content, err := repo.ReadBlob(file.Blob, int64(limit))
		if errors.Is(err, git.ErrTooLarge) {
			return nil, fmt.Errorf("it is %w of %s", ErrTooLarge, limit)
		}
		return content, err
	})
	b.id = func() string { return file.Blob }
	return b
}

// diskBlob returns nil for what is neither a file nor a link.
func diskBlob(name string, limit config.Size) *blob {
	info, err := os.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil
	case err != nil:
		return hashedBlob(false, func() ([]byte, error) { return nil, err })
	case info.Mode()&fs.ModeSymlink != 0:
		return hashedBlob(true, func() ([]byte, error) {
			target, err := os.Readlink(name)
			return []byte(filepath.ToSlash(target)), err
		})
	case !info.Mode().IsRegular():
		return nil
	}
	return hashedBlob(false, func() ([]byte, error) {
		if info.Size() > int64(limit) {
			return nil, fmt.Errorf("its %d bytes are %w of %s", info.Size(), ErrTooLarge, limit)
		}
		return os.ReadFile(name)
	})
}

// FromCommit makes a tree of a commit. Files are read when they are needed.
func FromCommit(ctx context.Context, repo *git.Repo, commit string, limit config.Size) (*Tree, error) {
	listed, err := repo.ListTree(ctx, commit)
	if err != nil {
		return nil, err
	}
	return fromListing(repo, listed, limit), nil
}

// FromWorkingTree makes a tree of what would be committed after `git add --all`.
func FromWorkingTree(ctx context.Context, repo *git.Repo, limit config.Size) (*Tree, error) {
	listed, err := repo.ListWorkingTree(ctx)
	if err != nil {
		return nil, err
	}
	return fromListing(repo, listed, limit), nil
}

func fromListing(repo *git.Repo, listed []git.File, limit config.Size) *Tree {
	files := make(map[string]*blob, len(listed))
	submodules := map[string]string{}
	for _, file := range listed {
		if file.Submodule {
			submodules[file.Path] = file.Blob
		} else if file.Blob != "" {
			files[file.Path] = gitBlob(repo, file, limit)
		} else if b := diskBlob(repo.Dir()+"/"+file.Path, limit); b != nil {
			files[file.Path] = b
		}
	}
	t := newTree(files)
	t.submodules = submodules
	return t
}

// FromFolder makes a tree of a folder on disk, without its .git.
func FromFolder(dir string, limit config.Size) (*Tree, error) {
	files := map[string]*blob{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		}
		if b := diskBlob(dir+"/"+name, limit); b != nil {
			files[name] = b
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the folder %s: %w", dir, err)
	}
	return newTree(files), nil
}

// Sharing returns the tree with the files that other holds alike taken from other, so that each is read once.
func (t *Tree) Sharing(other *Tree) *Tree {
	files := make(map[string]*blob, len(t.files))
	for name, file := range t.files {
		if twin := other.files[name]; twin != nil && twin.link == file.link && twin.id() == file.id() {
			file = twin
		}
		files[name] = file
	}
	return &Tree{files: files, submodules: t.submodules, index: t.index}
}
