package git

import (
	"context"
	"errors"
	"os/exec"
)

// ErrConflict is returned for two commits that do not merge cleanly.
var ErrConflict = errors.New("the commits conflict")

// Merge returns a commit that merges head into target. No branch moves. It needs git 2.38.
func (r *Repo) Merge(ctx context.Context, target, head string) (string, error) {
	tree, err := r.line(ctx, "merge-tree", "--write-tree", "--no-messages", "--end-of-options", target, head)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && tree != "" {
		return "", ErrConflict
	}
	if err != nil {
		return "", err
	}
	// The same two commits always give the same merge.
	var env []string
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=leadline", role+"_EMAIL=", role+"_DATE=@0 +0000")
	}
	return r.runWith(ctx, env, []byte("Merge"), "commit-tree", "--no-gpg-sign", tree, "-p", target, "-p", head)
}
