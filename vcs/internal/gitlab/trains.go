package gitlab

import (
	"context"
	"errors"
	"slices"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

// Queue implements vcs.Forge.
func (c *Client) Queue(ctx context.Context, repo vcs.Repo, branch string) (entries []vcs.QueueEntry, err error) {
	cars, err := pages(func(page gl.ListOptions) ([]*gl.MergeTrain, *gl.Response, error) {
		options := &gl.ListMergeTrainsOptions{Scope: new("active"), Sort: new("asc"), ListOptions: page}
		return c.api.MergeTrains.ListProjectMergeTrains(project(repo), options, gl.WithContext(ctx))
	})
	if unavailable(err) {
		return nil, nil
	}
	for _, car := range cars {
		if car.TargetBranch != branch || car.MergeRequest == nil {
			continue
		}
		entry := vcs.QueueEntry{Number: car.MergeRequest.IID}
		if p := car.Pipeline; p != nil && onTrain(p.Ref) {
			entry.Commit, entry.GitRef = p.SHA, p.Ref
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// setOnTrain makes the status a job of the pipeline that a train runs on its commit.
func (v *verdict) setOnTrain(ctx context.Context) error {
	options := &gl.ListProjectPipelinesOptions{SHA: &v.head}
	listed, _, err := v.api.Pipelines.ListProjectPipelines(project(v.ref.Repo), options, gl.WithContext(ctx))
	i := slices.IndexFunc(listed, func(p *gl.PipelineInfo) bool { return onTrain(p.Ref) })
	if i < 0 {
		return errors.Join(err, vcs.ErrStale)
	}
	p, err := v.withJobs(ctx, *listed[i])
	if err != nil {
		return err
	}
	return v.join(ctx, p)
}
