package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// ErrUnknownRevision is wrapped by the error for a revision that the repository lacks.
var ErrUnknownRevision = errors.New("unknown revision")

// ErrNoMergeBase is wrapped by the error for two revisions with no known common ancestor.
var ErrNoMergeBase = errors.New("no merge base")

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
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		return id, err
	}
	if shallow, _ := r.line(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fmt.Errorf(
			"%w: the clone is shallow; run `git fetch --unshallow`, or check out with full depth", ErrNoMergeBase,
		)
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

// Remotes returns the addresses of the repository's remotes, that of origin first.
func (r *Repo) Remotes(ctx context.Context) []string {
	// git exits with 1 when there is no remote, which is no fault.
	out, _ := r.line(ctx, "config", "--get-regexp", `^remote\..*\.url$`)
	var addresses []string
	origins := 0
	for line := range strings.Lines(out) {
		if key, address, _ := strings.Cut(strings.TrimSpace(line), " "); key == "remote.origin.url" {
			addresses = slices.Insert(addresses, origins, address)
			origins++
		} else {
			addresses = append(addresses, address)
		}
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
