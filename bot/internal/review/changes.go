package review

import (
	"context"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs/git"
)

// changes is the diff between two commits, read as far as it is asked for.
type changes struct {
	repo     *git.Repo
	from, to string
	files    []git.ChangedFile
	hunks    map[git.ChangedFile]git.Hunks
}

type fileChange struct {
	git.ChangedFile
	git.Hunks
}

func (r Reviewer) changes(from, to string) *changes {
	return &changes{repo: r.Repo, from: from, to: to, hunks: map[git.ChangedFile]git.Hunks{}}
}

// file returns the change to the file that has this path on that side.
func (c *changes) file(
	ctx context.Context, path string, side report.Side,
) (change fileChange, changed bool, err error) {
	if c.files == nil {
		if c.files, err = c.repo.ChangedFiles(ctx, c.from, c.to); err != nil {
			return change, false, err
		}
	}
	for _, file := range c.files {
		if (side == report.Base && file.OldPath != path) || (side != report.Base && file.Path != path) {
			continue
		}
		if _, read := c.hunks[file]; !read {
			c.hunks[file], err = c.repo.Hunks(ctx, c.from, c.to, file)
		}
		return fileChange{file, c.hunks[file]}, true, err
	}
	return change, false, nil
}
