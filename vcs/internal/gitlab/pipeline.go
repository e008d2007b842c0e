package gitlab

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

// external is the source of a pipeline that a status made.
const external = "external"

// pipeline is one pipeline with its jobs. A status is a job too.
type pipeline struct {
	gl.PipelineInfo
	// jobs lists the retried ones too, oldest first.
	jobs []*gl.CommitStatus
}

func (p *pipeline) project() string { return strconv.Itoa(p.ProjectID) }

func onTrain(ref string) bool {
	return strings.HasPrefix(ref, "refs/merge-requests/") && strings.HasSuffix(ref, "/train")
}

// job returns the newest job of that name, or nil.
func (p *pipeline) job(name string) *gl.CommitStatus {
	for _, job := range slices.Backward(p.jobs) {
		if job.Name == name {
			return job
		}
	}
	return nil
}

// ownJobs lists the jobs that the pipeline would have without leadline.
func (p *pipeline) ownJobs() []*gl.CommitStatus {
	newest := map[string]*gl.CommitStatus{}
	for _, job := range p.jobs {
		newest[job.Name] = job
	}
	delete(newest, vcs.CheckName)
	delete(newest, vcs.GateJob)
	return slices.Collect(maps.Values(newest))
}

func (c *Client) withJobs(ctx context.Context, info gl.PipelineInfo) (*pipeline, error) {
	p := &pipeline{PipelineInfo: info}
	jobs, err := pages(func(page gl.ListOptions) ([]*gl.CommitStatus, *gl.Response, error) {
		filter := &gl.GetCommitStatusesOptions{All: new(true), ListOptions: page}
		return c.api.Commits.GetCommitStatuses(p.project(), p.SHA, filter, gl.WithContext(ctx))
	})
	p.jobs = slices.DeleteFunc(jobs, func(job *gl.CommitStatus) bool { return job.PipelineId != p.ID })
	slices.SortFunc(p.jobs, func(a, b *gl.CommitStatus) int { return a.ID - b.ID })
	return p, err
}

// requestPipelines lists a request's latest pipelines in the order in which GitLab picks the head pipeline from them.
func (v *verdict) requestPipelines(ctx context.Context) ([]*gl.PipelineInfo, error) {
	// The library's call for this takes no page size.
	path := fmt.Sprintf("projects/%s/merge_requests/%d/pipelines", gl.PathEscape(project(v.ref.Repo)), v.Number)
	listed, err := get[[]*gl.PipelineInfo](ctx, v.api, path, gl.ListOptions{PerPage: pageSize})
	if errors.Is(err, vcs.ErrForbidden) {
		return nil, nil // CI is switched off, or hidden from us
	}
	return listed, err
}

// headPipeline returns the pipeline that gates the head, or nil. GitLab links a new one to the request only in the
// background, so the list comes first.
func (v *verdict) headPipeline(ctx context.Context) (*pipeline, error) {
	listed, err := v.requestPipelines(ctx)
	if err != nil {
		return nil, err
	}
	var candidates []gl.PipelineInfo
	for i, p := range listed {
		if i == 0 || p.SHA == v.head {
			candidates = append(candidates, *p)
		}
	}
	if p := v.mr.HeadPipeline; p != nil {
		candidates = append(candidates, gl.PipelineInfo{
			ID: p.ID, ProjectID: p.ProjectID, Status: p.Status, Source: p.Source, Ref: p.Ref, SHA: p.SHA,
			CreatedAt: p.CreatedAt,
		})
	}
	for _, p := range candidates {
		v.newest = max(v.newest, p.ID)
	}
	for _, p := range candidates {
		tests, err := v.testsCommit(ctx, p)
		if err == nil && !tests && onTrain(p.Ref) {
			// A train may squash or rebase, so its commit need not show which head it is for.
			tests, err = v.madeSincePush(ctx, p)
		}
		if err != nil {
			return nil, err
		}
		if tests {
			return v.withJobs(ctx, p)
		}
	}
	return nil, nil
}

// testsCommit reports whether a pipeline runs on the status's commit, or on a merge that GitLab made of it.
func (v *verdict) testsCommit(ctx context.Context, p gl.PipelineInfo) (bool, error) {
	if p.SHA == v.head || !strings.HasPrefix(p.Ref, "refs/merge-requests/") || strings.HasSuffix(p.Ref, "/head") {
		return p.SHA == v.head, nil
	}
	commit, _, err := v.api.Commits.GetCommit(p.ProjectID, p.SHA, nil, gl.WithContext(ctx))
	if errors.Is(err, vcs.ErrNotFound) {
		return false, nil
	}
	return err == nil && slices.Contains(commit.ParentIDs, v.head), err
}

// madeSincePush reports whether a pipeline is newer than the request's last push.
func (v *verdict) madeSincePush(ctx context.Context, p gl.PipelineInfo) (bool, error) {
	versions, _, err := v.api.MergeRequests.GetMergeRequestDiffVersions(
		project(v.ref.Repo), v.Number, &gl.GetMergeRequestDiffVersionsOptions{PerPage: 1}, gl.WithContext(ctx),
	)
	if len(versions) == 0 || versions[0].CreatedAt == nil || p.CreatedAt == nil {
		return false, err
	}
	return p.CreatedAt.After(*versions[0].CreatedAt), nil
}
