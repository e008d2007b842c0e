package github

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

const maxDescription = 140

// SetStatus implements vcs.Forge.
func (c *Client) SetStatus(ctx context.Context, repo vcs.Repo, status vcs.Status) error {
	status.Description = rest.OneLine(cmp.Or(status.Description, string(status.State)), maxDescription)
	if c.app == nil {
		return c.session(repo).setCommitStatus(ctx, status)
	}
	return c.session(repo).setCheckRun(ctx, c.settings.AppID, status)
}

func (s session) setCommitStatus(ctx context.Context, status vcs.Status) error {
	if status.State == vcs.StateCancelled {
		status.State = vcs.StateError
	}
	// GitHub refuses the 1001st status of a commit, so a repeat is not sent.
	newestFirst, _, err := s.Repositories.ListStatuses(
		ctx, s.owner, s.name, status.Commit, &gh.ListOptions{PerPage: pageSize},
	)
	if err != nil {
		return err
	}
	isOurs := func(s *gh.RepoStatus) bool { return strings.EqualFold(s.GetContext(), vcs.CheckName) }
	if i := slices.IndexFunc(newestFirst, isOurs); i >= 0 && sameStatus(newestFirst[i], status) {
		return nil
	}
	_, _, err = s.Repositories.CreateStatus(rest.Repeatable(ctx), s.owner, s.name, status.Commit, &gh.RepoStatus{
		Context: new(vcs.CheckName), State: new(string(status.State)),
		Description: &status.Description, TargetURL: optional(status.URL),
	})
	return err
}

func sameStatus(last *gh.RepoStatus, status vcs.Status) bool {
	return last.GetState() == string(status.State) &&
		last.GetDescription() == status.Description &&
		last.GetTargetURL() == status.URL
}

// setCheckRun finishes the run in progress, or starts another: a finished run
// cannot be taken up again.
func (s session) setCheckRun(ctx context.Context, appID int64, status vcs.Status) error {
	run := checkRun(status)
	listed, err := s.checkRuns(ctx, appID, status.Commit)
	if err != nil {
		return err
	}
	var last *gh.CheckRun
	for _, other := range listed {
		if other.GetID() > last.GetID() {
			last = other
		}
	}
	switch {
	case last == nil:
	case sameRun(last, run):
		return nil
	case last.GetStatus() != "completed":
		_, _, err := s.Checks.UpdateCheckRun(ctx, s.owner, s.name, last.GetID(), gh.UpdateCheckRunOptions{
			Name: run.Name, ExternalID: run.ExternalID, DetailsURL: run.DetailsURL,
			Status: run.Status, Conclusion: run.Conclusion, Output: run.Output,
		})
		return err
	}
	_, _, err = s.Checks.CreateCheckRun(ctx, s.owner, s.name, run)
	return err
}

// checkRuns lists all our runs on a commit. The filter "latest" goes by when a run finished, so it may hide one that
// is still running.
func (s session) checkRuns(ctx context.Context, appID int64, commit string) ([]*gh.CheckRun, error) {
	return pages(func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		listed, resp, err := s.Checks.ListCheckRunsForRef(ctx, s.owner, s.name, commit, &gh.ListCheckRunsOptions{
			CheckName: new(vcs.CheckName), AppID: &appID, Filter: new("all"), ListOptions: page,
		})
		if err != nil {
			return nil, nil, err
		}
		return listed.CheckRuns, resp, nil
	})
}

// sameRun reports whether sending run would change nothing. The link counts only if run has one.
func sameRun(last *gh.CheckRun, run gh.CreateCheckRunOptions) bool {
	return last.GetConclusion() == run.GetConclusion() &&
		last.GetOutput().GetTitle() == run.Output.GetTitle() &&
		last.GetOutput().GetSummary() == run.Output.GetSummary() &&
		(run.DetailsURL == nil || last.GetDetailsURL() == run.GetDetailsURL())
}

func checkRun(status vcs.Status) gh.CreateCheckRunOptions {
	run := gh.CreateCheckRunOptions{
		Name: vcs.CheckName, HeadSHA: status.Commit, DetailsURL: optional(status.URL), Status: new("completed"),
		Output: &gh.CheckRunOutput{
			Title: &status.Description, Summary: new(rest.Cut(cmp.Or(status.Summary, status.Description), maxBody)),
		},
	}
	if status.Number != 0 {
		// The re-run button's event names no pull request for a fork, but returns this.
		run.ExternalID = new(strconv.Itoa(status.Number))
	}
	switch status.State {
	case vcs.StatePending:
		run.Status = new("in_progress")
	case vcs.StateSuccess:
		run.Conclusion = new("success")
		if status.Partial {
			run.Conclusion = new("neutral")
		}
	case vcs.StateCancelled:
		run.Conclusion = new("cancelled")
	default:
		// "neutral" would let the merge through.
		run.Conclusion = new("failure")
	}
	return run
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
