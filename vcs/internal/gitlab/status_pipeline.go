package gitlab

import (
	"context"
	"errors"
	"net/http"
	"slices"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

const maxStatusField = 255

var jobStates = map[vcs.State]gl.BuildStateValue{
	vcs.StatePending: gl.Pending, vcs.StateSuccess: gl.Success, vcs.StateFailure: gl.Failed, vcs.StateError: gl.Failed,
}

// setInPipeline makes the status a job of the head pipeline. held tells that another gate holds the request.
func (v *verdict) setInPipeline(ctx context.Context, held bool) error {
	p, err := v.headPipeline(ctx)
	switch {
	case unavailable(err):
		v.hindrance.Refused = true
		return nil
	case err != nil:
		return err
	case p == nil && held && !v.settings.PipelinesMustSucceed:
		return nil
	case p == nil || (p.Source == external && len(p.ownJobs()) == 0):
		return v.standInForCI(ctx, p)
	case onTrain(p.Ref) && jobStates[v.State] != gl.Failed:
		// Only the review of the train's own commit can pass it.
		return nil
	}
	return v.join(ctx, p)
}

// join adds the status to a pipeline of the project's CI.
func (v *verdict) join(ctx context.Context, p *pipeline) error {
	ours, gate := p.job(vcs.CheckName), p.job(vcs.GateJob)
	gatePassed := gate != nil && gate.Status == string(gl.Success)
	v.jobHolds = gate != nil && !gatePassed && !gate.AllowFailure
	if v.wouldTurnGreen(p) {
		v.hindrance.Withheld = true
		switch {
		case p.Status == string(gl.Created):
			v.hindrance.Recheck = settling
		case v.passes() && v.settings.PipelinesMustSucceed:
			v.hindrance.Notice = "This pass does not open the merge, because the pipeline has no job of its own " +
				"that ran: it was skipped, or could not start. Run a pipeline that does."
		}
		if ours == nil && !gatePassed {
			// Its state blocks the merge already. After any job of ours, GitLab would work it out from the jobs alone.
			return nil
		}
		return v.postJob(ctx, p, gl.Canceled)
	}
	if err := v.postJob(ctx, p, jobStates[v.State]); err != nil || !v.passes() {
		return err
	}
	// A fork sends us no event for its next pipeline, whose job would wait in vain.
	if gate != nil && v.mr != nil && !v.fromFork() {
		v.hindrance.LastPipeline = v.newest
	}
	return v.restartGateJob(ctx, p)
}

// wouldTurnGreen reports whether a passing job of ours could let through a pipeline that would block without it.
func (v *verdict) wouldTurnGreen(p *pipeline) bool {
	own := p.ownJobs()
	red := func(job *gl.CommitStatus) bool {
		return job.Status == string(gl.Failed) || job.Status == string(gl.Canceled)
	}
	counts := func(job *gl.CommitStatus) bool {
		idle := job.Status == string(gl.Created) || job.Status == string(gl.Skipped)
		return !idle && (job.Status != string(gl.Manual) || !job.AllowFailure)
	}
	ended := p.Status == string(gl.Failed) || p.Status == string(gl.Canceled)
	linked := v.mr != nil && v.mr.HeadPipeline != nil && v.mr.HeadPipeline.ID == p.ID
	invalid := linked && v.mr.HeadPipeline.YamlErrors != ""
	switch {
	case invalid, p.Status == string(gl.Created), ended && !slices.ContainsFunc(p.jobs, red):
		return true
	case slices.ContainsFunc(own, counts):
		return false
	}
	return !v.settings.SkippedPipelinesPass
}

// postJob sets our job in a pipeline or, for nil, on the source branch. GitLab then makes a pipeline for it.
func (v *verdict) postJob(ctx context.Context, p *pipeline, state gl.BuildStateValue) error {
	job := &gl.SetCommitStatusOptions{
		Name: new(vcs.CheckName), State: state, Description: new(rest.OneLine(v.Description, maxStatusField)),
	}
	if v.URL != "" && len(v.URL) <= maxStatusField {
		job.TargetURL = &v.URL
	}
	if p == nil {
		p = &pipeline{PipelineInfo: gl.PipelineInfo{ProjectID: v.mr.SourceProjectID, SHA: v.head}}
		job.Ref = &v.mr.SourceBranch
	} else {
		job.PipelineID = &p.ID
	}
	// A repeat would add a job, and send another pipeline event.
	if last := p.job(vcs.CheckName); last != nil && sameJob(last, job) {
		return nil
	}
	posted, _, err := v.api.Commits.SetCommitStatus(p.project(), p.SHA, job, gl.WithContext(rest.Repeatable(ctx)))
	switch {
	case err == nil:
		p.jobs = append(p.jobs, posted)
	case state == gl.Pending && rest.Refused(err, http.StatusBadRequest, "Cannot transition"):
	case unavailable(err), errors.Is(err, vcs.ErrInvalid):
		v.hindrance.Refused = true
	default:
		return err
	}
	return nil
}

// sameJob reports whether posting job would change nothing. The link counts only if job has one.
func sameJob(last *gl.CommitStatus, job *gl.SetCommitStatusOptions) bool {
	if last.Status == string(gl.Pending) && job.State == gl.Pending {
		return true // GitLab refuses that
	}
	return last.Status == string(job.State) &&
		last.Description == *job.Description &&
		(job.TargetURL == nil || last.TargetURL == *job.TargetURL)
}

// cancelPending ends the jobs that we left pending for a commit, on which its pipelines would wait for ever.
func (v *verdict) cancelPending(ctx context.Context) error {
	listed, err := v.requestPipelines(ctx)
	for _, info := range listed {
		if info.Status != string(gl.Pending) && info.Status != string(gl.Running) {
			continue
		}
		tests, err := v.testsCommit(ctx, *info)
		if err == nil && tests {
			err = v.cancelJob(ctx, *info)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (v *verdict) cancelJob(ctx context.Context, info gl.PipelineInfo) error {
	p, err := v.withJobs(ctx, info)
	if ours := p.job(vcs.CheckName); ours == nil || ours.Status != string(gl.Pending) {
		return err
	}
	return v.postJob(ctx, p, gl.Canceled)
}
