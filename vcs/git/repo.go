// Package git reads repositories through the git program, without a checkout.
//
// Only Open and Repo.Close are promised to other programs, which need a Repo for
// package analysis; every other name may change in any release.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// ErrUnknownRevision is wrapped by the error for a revision that the repository lacks.
var ErrUnknownRevision = errors.New("unknown revision")

// ErrNoMergeBase is wrapped by the error for two revisions with no known common ancestor.
var ErrNoMergeBase = errors.New("no merge base")

// Repo is a repository on disk, bare or not. It is safe for concurrent use.
type Repo struct {
	dir   string
	bare  bool
	blobs blobReader
	// env is added to the environment of every command.
	env []string
	// scratch is the folder that takes new objects, if the repository itself must not.
	scratch string
}

// Open opens the repository that holds dir. Close it after use.
func Open(ctx context.Context, dir string) (*Repo, error) {
	repo := &Repo{dir: dir}
	out, err := repo.Run(ctx, "rev-parse", "--is-inside-work-tree", "--show-cdup")
	if err != nil {
		return nil, fmt.Errorf("open the repository at %s: %w", dir, err)
	}
	inWorkTree, toTop, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	repo.bare = inWorkTree != "true"
	if !repo.bare && toTop != "" {
		// Not filepath.Join, which would undo a symbolic link in dir by text.
		repo.dir = dir + "/" + toTop
	}
	return repo, nil
}

// StayOffline keeps git from opening a connection, as it does for an object that a partial clone lacks.
// Reading such an object then fails. Call it before the repository is used.
func (r *Repo) StayOffline() {
	// A git that does not know the first variable is stopped by the second.
	r.env = append(r.env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
}

// Dir is the top of the working tree, or the git directory of a bare repository.
func (r *Repo) Dir() string { return r.dir }

// Bare reports whether the repository has no working tree.
func (r *Repo) Bare() bool { return r.bare }

// Close stops the process that reads blobs. A later read starts another.
func (r *Repo) Close() error {
	err := r.blobs.close()
	if r.scratch != "" {
		err = errors.Join(err, os.RemoveAll(r.scratch))
	}
	return err
}

// Scratch returns the repository with a temporary folder for the objects that it makes. Close removes them.
func (r *Repo) Scratch(ctx context.Context) (*Repo, error) {
	objects, err := r.line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "leadline-objects-")
	if err != nil {
		return nil, err
	}
	env := []string{"GIT_OBJECT_DIRECTORY=" + dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(objects)}
	return &Repo{dir: r.dir, bare: r.bare, env: slices.Concat(r.env, env), scratch: dir}, nil
}

// Command prepares a git command in the repository.
func (r *Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", r.dir, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	cmd.Env = append(cmd.Env, r.env...)
	return cmd
}

// Run runs a git command and returns its output. An error holds what git said.
func (r *Repo) Run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := r.Command(ctx, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return out, nil
}

func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, args...)
	return strings.TrimSpace(string(out)), err
}

// Resolve returns the id of the commit that rev names.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	id, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if err != nil && ctx.Err() == nil {
		return "", fmt.Errorf("%w %q: check its spelling, or fetch it first", ErrUnknownRevision, rev)
	}
	return id, err
}

// MergeBase returns the best common ancestor of two commits.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	id, err := r.line(ctx, "merge-base", "--end-of-options", a, b)
	var exit *exec.ExitError
	if !errors.As(err, &exit) || exit.ExitCode() != 1 {
		return id, err
	}
	if shallow, _ := r.line(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fmt.Errorf("%w: the clone is shallow; run `git fetch --unshallow`, or check out with full depth", ErrNoMergeBase)
	}
	return "", fmt.Errorf("%w: %.12s and %.12s share no history; name another base", ErrNoMergeBase, a, b)
}

// DefaultBranch returns the remote's default branch, or failing that the usual name that exists.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	for _, name := range []string{"origin/HEAD", "origin/main", "origin/master", "main", "master"} {
		if _, err := r.Resolve(ctx, name); err == nil {
			return name, nil
		}
	}
	return "", errors.New("cannot tell the default branch: name the target with --base")
}

// Remotes returns the addresses of the repository's remotes.
func (r *Repo) Remotes(ctx context.Context) []string {
	// git exits with 1 when there is no remote, which is no fault.
	out, _ := r.line(ctx, "config", "--get-regexp", `^remote\..*\.url$`)
	var addresses []string
	for line := range strings.Lines(out) {
		_, address, _ := strings.Cut(strings.TrimSpace(line), " ")
		addresses = append(addresses, address)
	}
	return addresses
}

// Tags returns the names of the repository's tags.
func (r *Repo) Tags(ctx context.Context) map[string]bool {
	// A repository whose references cannot be listed has failed elsewhere already.
	out, _ := r.line(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/tags")
	tags := map[string]bool{}
	for name := range strings.FieldsSeq(out) {
		tags[name] = true
	}
	return tags
}

// Branches returns the names of the repository's branches, and of its remotes'.
func (r *Repo) Branches(ctx context.Context) map[string]bool {
	// A repository whose references cannot be listed has failed elsewhere already.
	out, _ := r.line(ctx, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
	branches := map[string]bool{}
	for ref := range strings.FieldsSeq(out) {
		name, local := strings.CutPrefix(ref, "refs/heads/")
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/")
		}
		branches[name] = true
	}
	return branches
}

// IsObjectID reports whether rev is a whole object id, and so needs no resolving.
func IsObjectID(rev string) bool {
	return (len(rev) == 40 || len(rev) == 64) && strings.Trim(rev, "0123456789abcdef") == ""
}

// DefaultBranchName is DefaultBranch without its remote, or "" if it cannot be told.
func (r *Repo) DefaultBranchName(ctx context.Context) string {
	rev, err := r.DefaultBranch(ctx)
	if err == nil {
		rev, err = r.line(ctx, "rev-parse", "--abbrev-ref", rev)
	}
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(rev, "origin/")
}
