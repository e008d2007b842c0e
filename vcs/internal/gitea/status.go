package gitea

import (
	"context"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

const maxDescription = 255

// SetStatus implements vcs.Forge.
func (c *Client) SetStatus(ctx context.Context, repo vcs.Repo, status vcs.Status) error {
	if status.State == vcs.StateCancelled {
		status.State = vcs.StateError
	}
	s := c.session(rest.Repeatable(ctx), repo)
	want := gt.CreateStatusOption{
		Context: vcs.CheckName, State: gt.StatusState(status.State),
		Description: rest.OneLine(status.Description, maxDescription), TargetURL: status.URL,
	}
	combined, _, err := s.GetCombinedStatus(s.owner, s.name, status.Commit)
	if err != nil {
		return err
	}
	for _, last := range combined.Statuses {
		sameText := last.Description == want.Description && last.TargetURL == want.TargetURL
		if last.Context == want.Context && last.State == want.State && sameText {
			return nil
		}
	}
	_, _, err = s.CreateStatus(s.owner, s.name, status.Commit, want)
	return err
}
