package gitlab

import (
	"context"
	"errors"
	"slices"
	"strings"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

const (
	gateMarker = vcs.MarkerStart + "gate -->\n\n"
	gateText   = "leadline keeps this thread open until its review of the newest commit passes, " +
		"since it cannot rely on this request's pipeline. Resolving it by hand accepts nothing."
)

// setThread holds a request by an open thread, in a project that needs all threads resolved.
// The marker alone tells the thread, since another that bears it would hold the request as well.
func (v *verdict) setThread(ctx context.Context) error {
	discussions, _, err := v.discussions(ctx, v.ref)
	if err != nil {
		return err
	}
	discussions = slices.DeleteFunc(discussions, func(d *gl.Discussion) bool {
		return d.IndividualNote || !strings.HasPrefix(d.Notes[0].Body, gateMarker)
	})
	if len(discussions) == 0 && !v.passes() {
		options := &gl.CreateMergeRequestDiscussionOptions{Body: new(gateMarker + gateText)}
		_, _, err = v.api.Discussions.CreateMergeRequestDiscussion(
			project(v.ref.Repo), v.Number, options, gl.WithContext(ctx),
		)
	}
	for _, d := range discussions {
		if d.Notes[0].Resolved != v.passes() {
			err = errors.Join(err, v.Resolve(ctx, v.ref, vcs.Thread{ID: d.ID}, v.passes()))
		}
	}
	return err
}
