package analysis

import (
	"context"
	"errors"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/review"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs/git"
)

// merge merges head into the target. The objects that git makes for it are gone after release.
func merge(
	ctx context.Context, change review.Change, target, head *Tree, limits config.Limits,
) (moved *review.Moved, release func()) {
	moved = &review.Moved{Target: target.files.Sharing(change.Base)}
	scratch, err := head.repo.Scratch(ctx)
	if err != nil {
		moved.Failure = err
		return moved, func() {}
	}
	merged, err := mergeIn(ctx, scratch, target, head, limits.WithDefaults().FileSize)
	if err == nil {
		moved.Merge = merged.Sharing(moved.Target).Sharing(change.Head)
	} else if !errors.Is(err, git.ErrConflict) {
		moved.Failure = err
	}
	return moved, func() { _ = scratch.Close() }
}

func mergeIn(ctx context.Context, repo *git.Repo, target, head *Tree, fileSize config.Size) (*tree.Tree, error) {
	committed, err := tree.FromCommit(ctx, repo, head.commit, fileSize)
	if err != nil {
		return nil, err
	}
	id, err := repo.Merge(ctx, target.commit, head.commit)
	if err != nil {
		return nil, err
	}
	merged, err := tree.FromCommit(ctx, repo, id, fileSize)
	if err != nil {
		return nil, err
	}
	uncommitted := tree.Changed(committed, head.files)
	fromTarget := tree.Changed(committed, merged)
	changedByMerge := func(name string) bool { return slices.Contains(fromTarget, name) }
	if slices.ContainsFunc(uncommitted, changedByMerge) {
		// Git would refuse this merge too, until the work is committed.
		return nil, git.ErrConflict
	}
	return merged.Taking(head.files, uncommitted), nil
}
