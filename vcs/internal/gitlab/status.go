package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

const (
	maxStatusField = 255
	// external is the source of a pipeline that a status made.
	external = "external"
)

var jobStates = map[vcs.State]gl.BuildStateValue{
	vcs.StatePending: gl.Pending, vcs.StateSuccess: gl.Success, vcs.StateFailure: gl.Failed, vcs.StateError: gl.Failed,
	vcs.StateCancelled: gl.Canceled,
}

// jobTarget is where a status goes: a job in a pipeline or, without one, on a branch.
type jobTarget struct {
	project  string
	commit   string
	pipeline int
	branch   string
}

func inPipeline(p *gl.Pipeline) jobTarget {
	return jobTarget{project: fmt.Sprint(p.ProjectID), commit: p.SHA, pipeline: p.ID}
}

// SetStatus implements vcs.Forge. A status is a job, and only the merge
// request's head pipeline gates it, so that is where the job goes.
func (c *Client) SetStatus(ctx context.Context, repo vcs.Repo, status vcs.Status) error {
	ref := vcs.Ref{Repo: repo, Number: status.Number}
	mr, err := c.readRequest(ctx, ref)
	if err != nil {
		return err
	}
	if mr.SHA != status.Commit {
		// Either the commit is superseded and its job is to be closed, or GitLab lags.
		at := jobTarget{project: project(repo), commit: status.Commit}
		if job, err := c.lastJob(ctx, at); err == nil && job != nil {
			at.pipeline, at.branch = job.PipelineId, job.Ref
			return c.postJob(ctx, at, jobStates[status.State], status)
		}
		if status.State == vcs.StateCancelled {
			return nil
		}
		mr, err = c.awaitRequest(ctx, ref, func(mr *gl.MergeRequest) bool { return mr.SHA == status.Commit })
		if err != nil {
			return err
		}
		if mr.SHA != status.Commit {
			return vcs.ErrStale
		}
	}
	err = c.gate(ctx, ref, mr, status)
	if !errors.Is(err, vcs.ErrForbidden) && !errors.Is(err, vcs.ErrNotFound) {
		return err
	}
	if mr.SourceProjectID != mr.TargetProjectID {
		return fmt.Errorf(
			"%w: the pipeline belongs to the fork, where the token has no rights; "+
				"a maintainer can run it in this project",
			vcs.ErrNoGate,
		)
	}
	return fmt.Errorf("%w: the token may not update pipelines of the source branch (%w)", vcs.ErrNoGate, err)
}

// gate puts the status where it gates the merge of the current head.
func (c *Client) gate(ctx context.Context, ref vcs.Ref, mr *gl.MergeRequest, status vcs.Status) error {
	current, err := c.testsHead(ctx, mr)
	if err != nil {
		return err
	}
	if current && mr.HeadPipeline.Source != external {
		return c.postJob(ctx, inPipeline(mr.HeadPipeline), jobStates[status.State], status)
	}
	at := jobTarget{project: fmt.Sprint(mr.SourceProjectID), commit: mr.SHA, branch: mr.SourceBranch}
	if current {
		at = inPipeline(mr.HeadPipeline)
	}
	expected, err := c.expectsCI(ctx, ref.Repo, mr)
	switch {
	case err != nil:
		return err
	case !expected, status.State != vcs.StatePending && status.State != vcs.StateSuccess:
		return c.postJob(ctx, at, jobStates[status.State], status)
	case status.State == vcs.StatePending:
		// A missing pipeline blocks the merge too. When it starts, its event has the status set again.
		return nil
	}
	// A green pipeline of our own would let a request through that CI never tested.
	if current {
		if err := c.postJob(ctx, at, gl.Canceled, status); err != nil {
			return err
		}
	}
	return fmt.Errorf(
		"%w: the project's own pipeline has not started, and the status joins it when it does", vcs.ErrNoGate,
	)
}

// testsHead reports whether the head pipeline is that of the current head. One
// for merged results or a merge train runs on a commit made for it.
func (c *Client) testsHead(ctx context.Context, mr *gl.MergeRequest) (bool, error) {
	p := mr.HeadPipeline
	switch {
	case p == nil:
		return false, nil
	case p.SHA == mr.SHA:
		return true, nil
	case !strings.HasPrefix(p.Ref, "refs/merge-requests/") || strings.HasSuffix(p.Ref, "/head"):
		return false, nil
	case strings.HasSuffix(p.Ref, "/train") && p.FinishedAt == nil && p.Status != string(gl.Canceled):
		// A train may squash or rebase, but a push takes the request off it.
		return true, nil
	}
	commit, _, err := c.api.Commits.GetCommit(p.ProjectID, p.SHA, nil, gl.WithContext(ctx))
	if errors.Is(err, vcs.ErrNotFound) {
		return false, nil
	}
	return err == nil && slices.Contains(commit.ParentIDs, mr.SHA), err
}

// expectsCI reports whether the project runs pipelines of its own. The target
// branch counts too, so that deleting the file does not make ours the only one.
func (c *Client) expectsCI(ctx context.Context, repo vcs.Repo, mr *gl.MergeRequest) (bool, error) {
	settings, _, err := c.api.Projects.GetProject(project(repo), nil, gl.WithContext(ctx))
	if err != nil || settings.BuildsAccessLevel == gl.DisabledAccessControl {
		return false, err
	}
	file := cmp.Or(settings.CIConfigPath, ".gitlab-ci.yml")
	if strings.Contains(file, "@") || strings.Contains(file, "://") {
		return true, nil // kept in another project
	}
	for _, revision := range []string{mr.TargetBranch, mr.SHA} {
		_, _, err := c.api.RepositoryFiles.GetFileMetaData(
			project(repo), file, &gl.GetFileMetaDataOptions{Ref: &revision}, gl.WithContext(ctx),
		)
		if !errors.Is(err, vcs.ErrNotFound) {
			return err == nil, err
		}
	}
	return false, nil
}

// lastJob returns our newest job at that target, or nil.
func (c *Client) lastJob(ctx context.Context, at jobTarget) (*gl.CommitStatus, error) {
	jobs, err := pages(func(page gl.ListOptions) ([]*gl.CommitStatus, *gl.Response, error) {
		filter := &gl.GetCommitStatusesOptions{Name: new(vcs.CheckName), ListOptions: page}
		return c.api.Commits.GetCommitStatuses(at.project, at.commit, filter, gl.WithContext(ctx))
	})
	var last *gl.CommitStatus
	for _, job := range jobs {
		here := (at.pipeline == 0 || job.PipelineId == at.pipeline) && (at.branch == "" || job.Ref == at.branch)
		if here && (last == nil || job.ID > last.ID) {
			last = job
		}
	}
	return last, err
}

func (c *Client) postJob(ctx context.Context, at jobTarget, state gl.BuildStateValue, status vcs.Status) error {
	job := &gl.SetCommitStatusOptions{
		Name: new(vcs.CheckName), State: state, Description: new(rest.OneLine(status.Description, maxStatusField)),
	}
	if status.URL != "" && len(status.URL) <= maxStatusField {
		job.TargetURL = &status.URL
	}
	if at.pipeline != 0 {
		job.PipelineID = &at.pipeline
	} else {
		job.Ref = &at.branch
	}
	// A repeat would add a job, and send another pipeline event.
	last, err := c.lastJob(ctx, at)
	if err != nil {
		return err
	}
	if last != nil && sameJob(last, job) {
		return nil
	}
	_, _, err = c.api.Commits.SetCommitStatus(at.project, at.commit, job, gl.WithContext(rest.Repeatable(ctx)))
	switch {
	case state == gl.Pending && rest.Refused(err, http.StatusBadRequest, "Cannot transition"):
		return nil
	case errors.Is(err, vcs.ErrInvalid):
		return fmt.Errorf(
			"%w: GitLab refuses it, as it does when a CI job is named %s too (%w)",
			vcs.ErrNoGate, vcs.CheckName, err,
		)
	}
	return err
}

// sameJob reports whether posting job would change nothing. The link counts only if job has one.
func sameJob(last *gl.CommitStatus, job *gl.SetCommitStatusOptions) bool {
	return last.Status == string(job.State) &&
		last.Description == *job.Description &&
		(job.TargetURL == nil || last.TargetURL == *job.TargetURL)
}
