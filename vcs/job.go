package vcs

import "context"

// JobName names the CI job that reviews a request. It is not CheckName, since GitHub would then require both.
const JobName = "leadline-review"

// Job is one run of a CI job.
type Job struct {
	ID int64
	// Done tells that its whole workflow has ended. Only then can it run again.
	Done, Passed bool
}

// Jobs is offered by the client of GitHub, where a job is itself a check that nothing but another run can change.
type Jobs interface {
	// LastJob returns the newest job named JobName that a pull request started for a commit, or fails with ErrNotFound.
	LastJob(ctx context.Context, repo Repo, commit string) (Job, error)
	RerunJob(ctx context.Context, repo Repo, job Job) error
}
