package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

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
	j.Options.Sources.CABundle = cmp.Or(j.Options.Sources.CABundle, env.CABundle)
	network, err := outbound.New(config.Sources{CABundle: j.Options.Sources.CABundle})
	if err != nil {
		return nil, err
	}
	forges, err := openForges(env.Settings(), network.Client(), nil)
	if err != nil {
		return nil, err
	}
	target, head, err := j.commits(ctx, env)
	if err != nil {
		return nil, err
	}
	env.Request.Head = head
	forge := forges[env.Forge]
	publisher := publish.Publisher{Forge: forge.forPublishing(), Request: env.Request}
	if env.Forge == vcs.GitLab {
		publisher.Forge.Statuses = noStatus{}
	}
	// An outage must not cost the review, and the same error comes back below.
	if current, err := forge.MergeRequest(ctx, env.Request.Ref); err == nil {
		publisher.Request.Author, publisher.Request.FilesURL = current.Author, current.FilesURL
	}
	result, err := j.reviewer(publisher).Review(ctx, target, head)
	standing := gate.Standing{Result: result, Retry: "Run the job again."}
	post := func() error { return publishIfCurrent(ctx, forge, publisher, standing) }
	if errors.Is(err, review.ErrBrokenConfig) {
		standing.Failure = err.Error()
		if notPosted := retry(ctx, post); notPosted != nil {
			j.logf("this could not be posted: %v", notPosted)
		}
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	if result.ConfigFault != "" {
		j.logf("the target branch's %s is broken, so this review used the defaults: %s",
			config.RepoFile, result.ConfigFault)
	}

	switch err := retry(ctx, post); {
	case errors.Is(err, vcs.ErrStale):
		j.logf("nothing was posted, because the request's head is not %.8s, which this job reviewed", head)
	case errors.Is(err, vcs.ErrForbidden), env.Token == "" && err != nil:
		j.logf("the review could not be posted in full, so this job shows it: %s", env.Remedy)
		return result.Report, env.Show(j.Log, result.Report, publisher.Summary(standing, nil, ""))
	case err != nil:
		return result.Report, fmt.Errorf("post the review: %w", err)
	}
	return result.Report, nil
}

func (j Job) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(j.Log, "leadline: "+format+"\n", args...) // a broken log cannot be reported anywhere
}

func (j Job) reviewer(p publish.Publisher) review.Reviewer {
	options, forge := j.Options, p.Forge.Capabilities
	options.TargetBranch = cmp.Or(options.TargetBranch, p.Request.TargetBranch)
	options.Author = cmp.Or(options.Author, p.Request.Author.Login)
	options.FieldsOnly = false
	options.Origins = append([]string{forge.Site + "/" + p.Request.Repo.Path}, options.Origins...)
	reviewer := review.Reviewer{Repo: j.Repo, Forge: forge, Options: options}
	if !j.OwnConfig {
		reviewer.ParseConfig = analysis.ParseConfig
	}
	return reviewer
}
