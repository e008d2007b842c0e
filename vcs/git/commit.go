package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// ErrConflict is returned for two commits that do not merge cleanly.
var ErrConflict = errors.New("the commits conflict")

// Signature is who makes a commit, and when. The same inputs give the same commit.
type Signature struct {
	Name, Email string
	When        time.Time
}

// Merge returns a commit that merges head into target. No branch moves. It needs git 2.38.
func (r *Repo) Merge(ctx context.Context, target, head string) (string, error) {
	tree, err := r.line(ctx, "merge-tree", "--write-tree", "--no-messages", "--end-of-options", target, head)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && tree != "" {
		return "", ErrConflict
	}
	if err != nil {
		return "", err
	}
	return r.commitTree(ctx, tree, "Merge", Signature{Name: "leadline", When: time.Unix(0, 0)}, target, head)
}

// CommitFiles returns a commit on top of parent in which existing regular files have new content.
// No branch moves.
func (r *Repo) CommitFiles(
	ctx context.Context, parent string, files map[string][]byte, message string, by Signature,
) (string, error) {
	scratch, err := os.MkdirTemp("", "leadline-index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}

	var entries bytes.Buffer
	for _, path := range slices.Sorted(maps.Keys(files)) {
		mode, err := r.line(ctx, "ls-tree", "--format=%(objectmode)", parent, "--", ":(literal)"+path)
		if err != nil {
			return "", err
		}
		if mode != "100644" && mode != "100755" {
			return "", fmt.Errorf("%s is not a regular file of the commit", path)
		}
		blob, err := r.runWith(ctx, nil, files[path], "hash-object", "-w", "--stdin")
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", mode, blob, path)
	}
	if _, err := r.runWith(ctx, index, nil, "read-tree", parent); err != nil {
		return "", err
	}
	if _, err := r.runWith(ctx, index, entries.Bytes(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	tree, err := r.runWith(ctx, index, nil, "write-tree")
	if err != nil {
		return "", err
	}
	return r.commitTree(ctx, tree, message, by, parent)
}

func (r *Repo) commitTree(ctx context.Context, tree, message string, by Signature, parents ...string) (string, error) {
	var env []string
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env,
			role+"_NAME="+by.Name, role+"_EMAIL="+by.Email,
			fmt.Sprintf("%s_DATE=@%d +0000", role, by.When.Unix()),
		)
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.runWith(ctx, env, []byte(message), args...)
}
