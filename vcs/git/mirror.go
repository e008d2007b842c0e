package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Mirrors keeps one bare mirror for each repository, in a folder that no other process uses.
type Mirrors struct {
	dir string

	mu    sync.Mutex
	inUse map[string]*mirrorUse
}

type mirrorUse struct {
	users int
	// writing admits one fetch or repair at a time.
	writing chan struct{}
}

// NewMirrors keeps mirrors in the folders of dir.
func NewMirrors(dir string) *Mirrors { return &Mirrors{dir: dir, inUse: map[string]*mirrorUse{}} }

// Mirror is a repository's mirror, which is not removed until it is closed.
type Mirror struct {
	*Repo
	writing chan struct{}
	release func()
}

// Open returns the mirror that key names. It holds nothing until the first Fetch.
func (m *Mirrors) Open(key string) *Mirror {
	dir := filepath.Join(m.dir, fmt.Sprintf("%.16x.git", sha256.Sum256([]byte(key))))
	m.mu.Lock()
	defer m.mu.Unlock()
	use := m.inUse[dir]
	if use == nil {
		use = &mirrorUse{writing: make(chan struct{}, 1)}
		m.inUse[dir] = use
	}
	use.users++
	return &Mirror{Repo: &Repo{dir: dir, bare: true}, writing: use.writing, release: func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		use.users--
		if use.users == 0 {
			delete(m.inUse, dir)
		}
	}}
}

// Remove deletes the mirror in dir, unless it is open.
// A mirror's folder has the modification time of its last fetch, so a caller can tell which are idle.
func (m *Mirrors) Remove(dir string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.inUse[dir] != nil {
		return fmt.Errorf("the mirror %s is in use", dir)
	}
	return os.RemoveAll(dir)
}

// Close ends the use of the mirror.
func (m *Mirror) Close() error {
	defer m.release()
	return m.Repo.Close()
}

func (m *Mirror) exclusively(ctx context.Context, write func() error) error {
	select {
	case m.writing <- struct{}{}:
		defer func() { <-m.writing }()
		return write()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Fetch brings the branches and tags up to date, and also fetches the given refs, such as a
// merge request's. A mirror that turns out to be damaged is made anew.
func (m *Mirror) Fetch(ctx context.Context, remote Remote, refs ...string) error {
	return m.exclusively(ctx, func() error {
		err := m.fetch(ctx, remote, refs)
		if err == nil || ctx.Err() != nil || !m.damaged(ctx) {
			return err
		}
		return errors.Join(os.RemoveAll(m.dir), m.fetch(ctx, remote, refs))
	})
}

func (m *Mirror) fetch(ctx context.Context, remote Remote, refs []string) error {
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		return err
	}
	if err := os.Chtimes(m.dir, time.Time{}, time.Now()); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(m.dir, "HEAD")); err != nil {
		if _, err := m.Run(ctx, "init", "--bare", "--quiet", "--template="); err != nil {
			return err
		}
	}
	args := []string{
		"fetch", "--quiet", "--prune", "--no-write-fetch-head", "--no-recurse-submodules",
		"--end-of-options", remote.URL, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*",
	}
	for _, ref := range refs {
		args = append(args, "+"+ref+":"+ref)
	}
	env := append(remote.environment(), ownGitDir)
	if _, err := m.runWith(ctx, env, nil, args...); err != nil {
		return err
	}
	return m.noteDefaultBranch(ctx, remote, env)
}

// noteDefaultBranch records the remote's default branch where a clone has it. A fetch does not tell it.
func (m *Mirror) noteDefaultBranch(ctx context.Context, remote Remote, env []string) error {
	listed, err := m.runWith(ctx, env, nil, "ls-remote", "--symref", "--end-of-options", remote.URL, "HEAD")
	if words := strings.Fields(listed); err == nil && len(words) > 1 && words[0] == "ref:" {
		_, err = m.Run(ctx, "symbolic-ref", "--end-of-options", "refs/remotes/origin/HEAD", words[1])
	}
	return err
}

// ownGitDir keeps git from falling back to a repository in a parent folder when it cannot read the mirror.
const ownGitDir = "GIT_DIR=."

// Repair empties the mirror if it is damaged, so that the next Fetch makes it anew.
func (m *Mirror) Repair(ctx context.Context) error {
	return m.exclusively(ctx, func() error {
		if !m.damaged(ctx) {
			return nil
		}
		return os.RemoveAll(m.dir)
	})
}

// damaged looks for missing or unreadable objects, and for the locks that a killed git leaves.
func (m *Mirror) damaged(ctx context.Context) bool {
	locked := false
	_ = filepath.WalkDir(m.dir, func(path string, _ os.DirEntry, _ error) error {
		locked = locked || filepath.Ext(path) == ".lock"
		return nil
	})
	if locked {
		return true
	}
	_, err := m.runWith(ctx, []string{ownGitDir}, nil, "fsck", "--no-dangling", "--no-progress")
	return err != nil && ctx.Err() == nil
}
