package bot

import (
	"context"
	"fmt"

	"github.com/leadline-bot/leadline/vcs"
)

var errRetargeted = fmt.Errorf("%w: the request has another target", vcs.ErrStale)

// whileCurrent is a forge that writes only while a request is as it was reviewed. Posting can take
// minutes, in which the job of a newer head posts too.
type whileCurrent struct {
	vcs.Forge
	request vcs.MergeRequest
}

// check fails with vcs.ErrStale if the request has another head or target.
func (w whileCurrent) check(ctx context.Context) error {
	now, err := w.MergeRequest(ctx, w.request.Ref)
	switch {
	case err != nil:
		return err
	case now.Head != w.request.Head:
		return vcs.ErrStale
	case now.TargetBranch != w.request.TargetBranch:
		return errRetargeted
	}
	return nil
}

func (w whileCurrent) CreateComment(ctx context.Context, ref vcs.Ref, body string) (vcs.Comment, error) {
	if err := w.check(ctx); err != nil {
		return vcs.Comment{}, err
	}
	return w.Forge.CreateComment(ctx, ref, body)
}

func (w whileCurrent) EditComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment, body string) error {
	if err := w.check(ctx); err != nil {
		return err
	}
	return w.Forge.EditComment(ctx, ref, comment, body)
}

func (w whileCurrent) DeleteComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment) error {
	if err := w.check(ctx); err != nil {
		return err
	}
	return w.Forge.DeleteComment(ctx, ref, comment)
}

func (w whileCurrent) CreateThreads(ctx context.Context, ref vcs.Ref, review vcs.Review) ([]int, error) {
	if err := w.check(ctx); err != nil {
		return nil, err
	}
	return w.Forge.CreateThreads(ctx, ref, review)
}

func (w whileCurrent) Resolve(ctx context.Context, ref vcs.Ref, thread vcs.Thread, resolved bool) error {
	if err := w.check(ctx); err != nil {
		return err
	}
	return w.Forge.Resolve(ctx, ref, thread, resolved)
}

func (w whileCurrent) SetStatus(ctx context.Context, repo vcs.Repo, status vcs.Status) error {
	if err := w.check(ctx); err != nil {
		return err
	}
	return w.Forge.SetStatus(ctx, repo, status)
}
