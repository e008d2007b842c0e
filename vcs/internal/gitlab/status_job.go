package gitlab

import (
	"context"
	"slices"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

// maxRestarts is how often the gate's job is started again for one pass. It may fail for reasons of its own.
const maxRestarts = 3

// restartGateJob starts the job that waits for the verdict, if it gave up or failed before this pass, or if it is
// manual because its pipeline began before the request.
func (v *verdict) restartGateJob(ctx context.Context, p *pipeline) error {
	job := p.job(vcs.GateJob)
	stopped := []gl.BuildStateValue{gl.Manual, gl.Failed, gl.Canceled}
	// A train drops a car whose pipeline fails, and does not take it back.
	if job == nil || !slices.Contains(stopped, gl.BuildStateValue(job.Status)) || onTrain(p.Ref) {
		return nil
	}
	may, err := v.mayRestart(ctx, p)
	if err != nil {
		return err
	}
	if may {
		restart := v.api.Jobs.RetryJob
		if job.Status == string(gl.Manual) {
			restart = func(project any, job int, options ...gl.RequestOptionFunc) (*gl.Job, *gl.Response, error) {
				return v.api.Jobs.PlayJob(project, job, nil, options...)
			}
		}
		if _, _, err := restart(p.project(), job.ID, gl.WithContext(ctx)); !unavailable(err) {
			return err
		}
	}
	v.hindrance.Notice = "This pass does not open the merge yet. Run the job `" + vcs.GateJob + "` of the pipeline."
	return nil
}

func (v *verdict) mayRestart(ctx context.Context, p *pipeline) (bool, error) {
	if v.hindrance.Refused {
		return false, nil
	}
	pass, restarts := p.job(vcs.CheckName), 0
	for _, job := range p.jobs {
		if job.Name == vcs.GateJob && job.ID > pass.ID {
			restarts++
		}
	}
	if restarts >= maxRestarts || v.Override {
		return restarts < maxRestarts, nil
	}
	// The job runs with the rights of whoever starts it, so its script must not be the request's.
	changed, sure, err := v.changesCI(ctx)
	return sure && !changed, err
}
