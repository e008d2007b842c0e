package tree

import (
	"context"
	"fmt"
	"io/fs"
	"os"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs/git"
)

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

// Sharing returns an equal tree that shares its unchanged files with other, so that each is read once.
func (t *Tree) Sharing(other *Tree) *Tree {
	files := make(map[string]*blob, len(t.files))
	for name, file := range t.files {
		if same := other.files[name]; file.equal(same) {
			file = same
		}
		files[name] = file
	}
	return &Tree{files: files, submodules: t.submodules, index: t.index}
}
