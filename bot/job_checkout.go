package bot

import (
	"cmp"
	"context"
	"fmt"

	"github.com/leadline-bot/leadline/bot/internal/ci"
)

// commits returns the target's tip and the head. Runners check out one commit, often a merge of their own.
func (j Job) commits(ctx context.Context, env ci.Environment) (target, head string, err error) {
	remote, tracking := "origin", "refs/remotes/origin/"+env.Request.TargetBranch
	if env.Upstream != "" {
		// A fork's branch of that name can be anything, and the fork lacks the request's ref.
		remote, tracking = env.Upstream, "refs/leadline/"+env.Request.Head
	}
	find := func() (err error) {
		if target, err = j.Repo.Resolve(ctx, cmp.Or(j.Base, tracking)); err != nil {
			return err
		}
		if head, err = j.Repo.Resolve(ctx, cmp.Or(j.Head, env.Request.Head)); err != nil {
			return err
		}
		_, err = j.Repo.MergeBase(ctx, target, head)
		return err
	}
	// A runner can keep the checkout between jobs, and with it an old tip of the target.
	if j.Base != "" && find() == nil {
		return target, head, nil
	}
	// This depth is git's word for all of history. Unlike --unshallow it suits a complete clone too.
	_, err = j.Repo.Run(ctx, "fetch", "--quiet", "--depth=2147483647", "--end-of-options", remote,
		"+refs/heads/"+env.Request.TargetBranch+":"+tracking, env.Request.HeadRef)
	if err != nil {
		return "", "", fmt.Errorf("fetch the target branch, or name a commit of the checkout with --base: %w", err)
	}
	err = find()
	return target, head, err
}
