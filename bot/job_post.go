package bot

import (
	"context"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/vcs"
)

// retry waits out a short outage or rate limit, since a job has no queue that would try again later.
func retry(ctx context.Context, try func() error) error {
	const attempts, longestWait = 4, 2 * time.Minute
	for attempt := 1; ; attempt++ {
		err := try()
		wait, transient := vcs.Retryable(err)
		if !transient || attempt == attempts || wait > longestWait {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(max(wait, time.Duration(attempt)*time.Second)):
		}
	}
}

type requestReader interface {
	MergeRequest(ctx context.Context, ref vcs.Ref) (vcs.MergeRequest, error)
}

// publishIfCurrent fails with vcs.ErrStale if the request has moved on from the commit that was reviewed.
func publishIfCurrent(
	ctx context.Context, forge requestReader, publisher publish.Publisher, standing gate.Standing,
) error {
	current, err := forge.MergeRequest(ctx, publisher.Request.Ref)
	if err != nil {
		return err
	}
	if current.Head != publisher.Request.Head {
		return vcs.ErrStale
	}
	_, err = publisher.Publish(ctx, standing, "")
	return err
}

// noStatus is for GitLab, where a status is a job, and this job is in the gating pipeline already.
type noStatus struct{}

func (noStatus) SetStatus(context.Context, vcs.Repo, vcs.Status) error { return nil }
