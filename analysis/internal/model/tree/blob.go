package tree

import (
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
	// failed is set once a read has failed, even if the caller dropped the error.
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

// equal reports whether other, which can be nil, holds the same file or link.
func (b *blob) equal(other *blob) bool {
	return other != nil && (b == other || (b.link == other.link && b.id() == other.id()))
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
