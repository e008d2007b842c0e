package bot

import (
	"cmp"
	"context"
	"time"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/vcs"
)

// post fails with vcs.ErrStale if the request has moved on from what was reviewed.
func (r jobRun) post(ctx context.Context, request vcs.MergeRequest, standing gate.Standing) error {
	current := whileCurrent{Forge: r.forge, request: request}
	publisher := r.publisher(request)
	return retry(ctx, func() error {
		if err := current.check(ctx); err != nil {
			return err
		}
		_, err := publisher.Publish(ctx, standing, "")
		return err
	})
}

func (r jobRun) publisher(request vcs.MergeRequest) publish.Publisher {
	guarded := connection{Forge: whileCurrent{Forge: r.forge, request: request}, Site: r.forge.Site}
	publisher := publish.Publisher{Forge: guarded.forPublishing(), Request: request}
	if r.env.Forge == vcs.GitLab {
		publisher.Forge.Statuses = noStatus{}
	}
	return publisher
}

// show tells the review through the job itself, and returns its report.
func (r jobRun) show(request vcs.MergeRequest, standing gate.Standing) (*report.Report, error) {
	summary := r.publisher(request).Summary(standing, nil, "")
	shown := decided(standing)
	return shown, r.env.Show(r.Log, cmp.Or(shown, &report.Report{}), summary)
}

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

// noStatus is for GitLab, where a status is a job, and this job is in the gating pipeline already.
type noStatus struct{}

func (noStatus) SetStatus(context.Context, vcs.Repo, vcs.Status) error { return nil }
