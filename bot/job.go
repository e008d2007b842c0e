package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/ci"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/outbound"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/git"
)

// Job is one review in GitHub Actions, GitLab CI or Gitea Actions, of the merge request that the job is for.
type Job struct {
	// Repo is the job's checkout. What it lacks of the request's history is fetched from its origin.
	Repo *git.Repo
	// Base and Head, if set, stand in for the request's target branch and its newest commit.
	Base, Head string
	// Options.Config holds only if OwnConfig is set, and otherwise the target branch's file does.
	Options   analysis.Options
	OwnConfig bool
	Getenv    func(string) string
	// Log is the job's log, which also takes annotations.
	Log io.Writer
}

// Run reviews the request and posts the review. With a token that may not post, it tells the
// review through the job itself. It returns the report even if publishing failed.
func (j Job) Run(ctx context.Context) (*report.Report, error) {
	env, err := ci.Find(j.Getenv)
	if err != nil {
		return nil, err
	}
	forge, err := j.connect(env)
	if err != nil {
		return nil, err
	}
	target, head, err := j.commits(ctx, env)
	if err != nil {
		return nil, err
	}
	env.Request.Head = head
	publisher := publish.Publisher{Forge: forge, Request: env.Request}
	// An outage must not cost the review, and the same error comes back below.
	if current, err := forge.MergeRequest(ctx, env.Request.Ref); err == nil {
		publisher.Request.Author, publisher.Request.FilesURL = current.Author, current.FilesURL
	}
	result, err := j.reviewer(publisher).Review(ctx, target, head)
	if err != nil {
		return nil, err
	}
	if result.ConfigFault != "" {
		j.say("the target branch's %s is broken, so this review used the defaults: %s", config.RepoFile, result.ConfigFault)
	}

	standing := gate.Standing{Result: result, Retry: "Run the job again."}
	switch err := persist(ctx, func() error { return post(ctx, publisher, standing) }); {
	case errors.Is(err, vcs.ErrStale):
		j.say("nothing was posted, because the request's head is not %.8s, which this job reviewed", head)
	case errors.Is(err, vcs.ErrForbidden), env.Token == "" && err != nil:
		j.say("the review could not be posted in full, so this job shows it: %s", env.Remedy)
		return result.Report, env.Show(j.Log, result.Report, publisher.Summary(standing, nil, ""))
	case err != nil:
		return result.Report, fmt.Errorf("post the review: %w", err)
	}
	return result.Report, nil
}

// persist sits out a short outage or rate limit. A job has no queue to come back from.
func persist(ctx context.Context, try func() error) error {
	const attempts, longestWait = 4, 2 * time.Minute
	for attempt := 1; ; attempt++ {
		err := try()
		wait, passing := vcs.Retryable(err)
		if !passing || attempt == attempts || wait > longestWait {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(max(wait, time.Duration(attempt)*time.Second)):
		}
	}
}

func post(ctx context.Context, publisher publish.Publisher, standing gate.Standing) error {
	current, err := publisher.Forge.MergeRequest(ctx, publisher.Request.Ref)
	if err != nil {
		return err
	}
	if current.Head != publisher.Request.Head {
		return vcs.ErrStale
	}
	_, err = publisher.Publish(ctx, standing, "")
	return err
}

func (j Job) say(format string, args ...any) {
	_, _ = fmt.Fprintf(j.Log, "leadline: "+format+"\n", args...) // nothing is left to tell of a broken log
}

func (j Job) connect(env ci.Environment) (vcs.Forge, error) {
	network, err := outbound.New(config.Sources{CABundle: j.Options.Sources.CABundle})
	if err != nil {
		return nil, err
	}
	forges, err := openForges(env.Settings(), network.Client(), nil)
	if err != nil {
		return nil, err
	}
	if env.Forge == vcs.GitLab {
		return withoutStatus{forges[env.Forge]}, nil
	}
	return forges[env.Forge], nil
}

// withoutStatus is for GitLab, where a status is a job, and this job is in the gating pipeline already.
type withoutStatus struct{ vcs.Forge }

func (withoutStatus) SetStatus(context.Context, vcs.Repo, vcs.Status) error { return nil }

// commits returns the target's tip and the head. Runners check out one commit, often a merge of their own.
func (j Job) commits(ctx context.Context, env ci.Environment) (target, head string, err error) {
	request := env.Request
	remote, tracking := "origin", "refs/remotes/origin/"+request.TargetBranch
	if env.Upstream != "" {
		// A fork's branch of that name can be anything, and the fork lacks the request's ref.
		remote, tracking = env.Upstream, "refs/leadline/"+request.Head
	}
	find := func() (err error) {
		if target, err = j.Repo.Resolve(ctx, cmp.Or(j.Base, tracking)); err != nil {
			return err
		}
		if head, err = j.Repo.Resolve(ctx, cmp.Or(j.Head, request.Head)); err != nil {
			return err
		}
		_, err = j.Repo.MergeBase(ctx, target, head)
		return err
	}
	missing := find()
	if missing == nil {
		return target, head, nil
	}
	// This depth is git's word for all of history. Unlike --unshallow it suits a complete clone too.
	_, err = j.Repo.Run(ctx, "fetch", "--quiet", "--depth=2147483647", "--end-of-options", remote,
		"+refs/heads/"+request.TargetBranch+":"+tracking, request.HeadRef)
	if err != nil {
		return "", "", errors.Join(missing, err)
	}
	err = find()
	return target, head, err
}

func (j Job) reviewer(p publish.Publisher) review.Reviewer {
	options, forge := j.Options, p.Forge.Capabilities()
	options.TargetBranch = cmp.Or(options.TargetBranch, p.Request.TargetBranch)
	options.Author = cmp.Or(options.Author, p.Request.Author.Login)
	options.FieldsOnly = false
	options.Origins = append([]string{forge.Site + "/" + p.Request.Repo.Path}, options.Origins...)
	configure := analysis.ParseConfig
	if j.OwnConfig {
		configure = func([]byte) (config.Repo, error) { return j.Options.Config, nil }
	}
	return review.Reviewer{Repo: j.Repo, Forge: forge, Options: options, Configure: configure}
}
