package github

import (
	"cmp"
	"context"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs"
)

var _ vcs.Jobs = (*Client)(nil)

// LastJob implements vcs.Jobs.
func (c *Client) LastJob(ctx context.Context, repo vcs.Repo, commit string) (vcs.Job, error) {
	s := c.session(repo)
	runs, err := pages(func(page gh.ListOptions) ([]*gh.WorkflowRun, *gh.Response, error) {
		listed, resp, err := s.Actions.ListRepositoryWorkflowRuns(ctx, s.owner, s.name,
			&gh.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: page})
		if err != nil {
			return nil, nil, err
		}
		return listed.WorkflowRuns, resp, nil
	})
	if err != nil {
		return vcs.Job{}, err
	}
	slices.SortFunc(runs, func(a, b *gh.WorkflowRun) int { return cmp.Compare(b.GetID(), a.GetID()) })
	// A run lists no job while it waits for its turn, so the workflow is known from an earlier run.
	unfinished := map[int64]bool{}
	for _, run := range runs {
		if run.GetEvent() != "pull_request" && run.GetEvent() != "pull_request_target" {
			continue
		}
		workflow := run.GetWorkflowID()
		unfinished[workflow] = unfinished[workflow] || run.GetStatus() != "completed"
		jobs, err := s.jobs(ctx, run.GetID())
		if err != nil {
			return vcs.Job{}, err
		}
		if i := slices.IndexFunc(jobs, func(job *gh.WorkflowJob) bool { return job.GetName() == vcs.JobName }); i >= 0 {
			passed := jobs[i].GetConclusion() == "success"
			return vcs.Job{ID: jobs[i].GetID(), Done: !unfinished[workflow], Passed: passed}, nil
		}
	}
	return vcs.Job{}, vcs.ErrNotFound
}

// jobs lists those of a run's latest attempt.
func (s session) jobs(ctx context.Context, run int64) ([]*gh.WorkflowJob, error) {
	return pages(func(page gh.ListOptions) ([]*gh.WorkflowJob, *gh.Response, error) {
		listed, resp, err := s.Actions.ListWorkflowJobs(ctx, s.owner, s.name, run,
			&gh.ListWorkflowJobsOptions{ListOptions: page})
		if err != nil {
			return nil, nil, err
		}
		return listed.Jobs, resp, nil
	})
}

// RerunJob implements vcs.Jobs.
func (c *Client) RerunJob(ctx context.Context, repo vcs.Repo, job vcs.Job) error {
	s := c.session(repo)
	_, err := s.Actions.RerunJobByID(ctx, s.owner, s.name, job.ID)
	return err
}
