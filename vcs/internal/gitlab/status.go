package gitlab

import (
	"context"
	"errors"
	"time"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

// settling is how long to leave GitLab for what it does in the background.
const settling = 10 * time.Second

// verdict is one status on its way into the gates of a merge request.
type verdict struct {
	*Client
	vcs.Status
	// head is the status's commit.
	head     string
	ref      vcs.Ref
	mr       *gl.MergeRequest
	settings MergeSettings
	// newest is the id of the request's newest pipeline.
	newest int
	// jobHolds is set when the head pipeline has the gate's job, and that has not passed.
	jobHolds bool
	// hindrance gathers what keeps the status from its effect.
	hindrance vcs.Hindrance
}

func (v *verdict) passes() bool { return v.State == vcs.StateSuccess }

func (v *verdict) fromFork() bool { return v.mr.SourceProjectID != v.mr.TargetProjectID }

// SetStatus implements vcs.Forge. GitLab has no one check that a branch can require, so the status goes into each gate
// that the request has: an external status check, an approval rule, its pipeline, and failing those a thread.
func (c *Client) SetStatus(ctx context.Context, repo vcs.Repo, status vcs.Status) (err error) {
	v := &verdict{Client: c, Status: status, head: status.Commit, ref: vcs.Ref{Repo: repo, Number: status.Number}}
	if status.State == vcs.StateCancelled {
		return v.cancelPending(ctx)
	}
	if v.settings, err = c.mergeSettings(ctx, repo); err != nil {
		return err
	}
	if status.Number == 0 {
		err = v.setOnTrain(ctx)
	} else {
		err = v.setOnRequest(ctx)
	}
	if err == nil && v.hindrance != (vcs.Hindrance{}) {
		return &v.hindrance
	}
	return err
}

func (v *verdict) setOnRequest(ctx context.Context) (err error) {
	v.mr, err = v.awaitRequest(ctx, v.ref, func(mr *gl.MergeRequest) bool { return mr.SHA == v.head })
	if err != nil {
		return err
	}
	if v.mr.SHA != v.head {
		return vcs.ErrStale
	}
	// One gate that fails must not keep the others open.
	checked, checkErr := v.setStatusCheck(ctx)
	ruled, approvalErr := v.setApproval(ctx)
	held := checked || ruled
	if err := errors.Join(checkErr, approvalErr, v.setInPipeline(ctx, held)); err != nil {
		return err
	}
	// A fork's owner can run another pipeline, which we would not hear of.
	loose := !held && (v.fromFork() || v.hindrance.Refused)
	switch {
	case v.settings.ThreadsMustResolve && (loose || (v.passes() && !held)):
		return v.setThread(ctx)
	case loose && v.hindrance.Refused && !v.passes() && !v.jobHolds:
		v.hindrance.Notice = "This verdict does not gate the merge, because " + v.whyRefused() + ". " +
			`It would if a maintainer turned on "All threads must be resolved", under Settings > Merge requests.`
	}
	return nil
}

func (v *verdict) whyRefused() string {
	if v.fromFork() {
		return "leadline may not write to the fork's pipeline"
	}
	return "leadline may not write to the source branch's pipeline, or a CI job there is named `leadline`"
}

// unavailable reports whether GitLab refused a call as it does for a feature that the plan or the edition lacks.
func unavailable(err error) bool {
	return errors.Is(err, vcs.ErrNotFound) || errors.Is(err, vcs.ErrForbidden)
}
