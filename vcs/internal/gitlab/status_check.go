package gitlab

import (
	"context"
	"slices"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

var checkStates = map[vcs.State]string{
	vcs.StatePending: "pending", vcs.StateSuccess: "passed", vcs.StateFailure: "failed", vcs.StateError: "failed",
}

// setStatusCheck answers our external status check, and reports whether the request has one that holds it.
func (v *verdict) setStatusCheck(ctx context.Context) (holds bool, err error) {
	if v.settings.ChecksMustPass == nil {
		return false, nil
	}
	api, id := v.api.ExternalStatusChecks, project(v.ref.Repo)
	checks, err := pages(func(page gl.ListOptions) ([]*gl.MergeStatusCheck, *gl.Response, error) {
		return api.ListMergeStatusChecks(id, v.Number, &page, gl.WithContext(ctx))
	})
	i := slices.IndexFunc(checks, func(check *gl.MergeStatusCheck) bool { return check.Name == vcs.CheckName })
	if i < 0 {
		return false, err
	}
	// GitLab fails a check that was set to pending after two minutes, so that is only for taking a pass back.
	want, now := checkStates[v.State], checks[i].Status
	if now != want && (v.State != vcs.StatePending || now == "passed") {
		_, err = api.SetExternalStatusCheckStatus(id, v.Number, &gl.SetExternalStatusCheckStatusOptions{
			SHA: &v.head, ExternalStatusCheckID: &checks[i].ID, Status: &want,
		}, gl.WithContext(rest.Repeatable(ctx)))
	}
	return *v.settings.ChecksMustPass, err
}
