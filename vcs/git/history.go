package git

import (
	"context"
	"fmt"
	"strings"
)

// Version is a regular file as one commit has it.
type Version struct {
	Executable bool
	// LastCommit is the last commit that changed it.
	Blob, LastCommit string
}

// VersionOf fails for anything but a regular file of the commit.
func (r *Repo) VersionOf(ctx context.Context, commit, path string) (Version, error) {
	entry, err := r.line(ctx, "ls-tree", "--format=%(objectmode) %(objectname)", commit, "--", ":(literal)"+path)
	if err != nil {
		return Version{}, err
	}
	mode, blob, _ := strings.Cut(entry, " ")
	if mode != "100644" && mode != "100755" {
		return Version{}, fmt.Errorf("%s is not a regular file of the commit", path)
	}
	last, err := r.line(ctx, "rev-list", "--max-count=1", commit, "--", ":(literal)"+path)
	return Version{Executable: mode == "100755", Blob: blob, LastCommit: last}, err
}

// CommitsSaying lists the commits after from, up to to, whose message holds a line of text.
func (r *Repo) CommitsSaying(ctx context.Context, from, to, text string) ([]string, error) {
	listing, err := r.line(ctx, "rev-list", "--fixed-strings", "--grep="+text, "--end-of-options", from+".."+to, "--")
	return strings.Fields(listing), err
}
