package bot

import (
	"cmp"
	"context"
	"fmt"

	"github.com/leadline-bot/leadline/vcs"
)

// commits returns the target's tip and the head. Runners check out one commit, often a merge of their own.
func (r jobRun) commits(ctx context.Context, request vcs.MergeRequest) (target, head string, err error) {
	remote, tracking := "origin", "refs/remotes/origin/"+request.TargetBranch
	if r.env.Upstream != "" {
		// A fork's branch of that name can be anything, and the fork lacks the request's ref.
		remote, tracking = r.env.Upstream, "refs/leadline/"+request.Head
	}
	find := func() (err error) {
		if target, err = r.Repo.Resolve(ctx, cmp.Or(r.Base, tracking)); err != nil {
			return err
		}
		if head, err = r.Repo.Resolve(ctx, cmp.Or(r.Head, request.Head)); err != nil {
			return err
		}
		_, err = r.Repo.MergeBase(ctx, target, head)
		return err
	}
	// A runner can keep the checkout between jobs, and with it an old tip of the target.
	if r.Base != "" && find() == nil {
		return target, head, nil
	}
	// This depth is git's word for all of history. Unlike --unshallow it suits a complete clone too.
	_, err = r.Repo.Run(ctx, "fetch", "--quiet", "--depth=2147483647", "--end-of-options", remote,
		"+refs/heads/"+request.TargetBranch+":"+tracking, request.HeadRef)
	if err != nil {
		return "", "", fmt.Errorf("fetch the target branch, or name a commit of the checkout with --base: %w", err)
	}
	err = find()
	return target, head, err
}
