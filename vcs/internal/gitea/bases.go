package gitea

import (
	"context"
	"errors"
	"slices"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/vcs"
)

// IsPrivate implements vcs.Forge.
func (c *Client) IsPrivate(ctx context.Context, repo vcs.Repo) (bool, error) {
	s := c.session(ctx, repo)
	settings, _, err := s.GetRepo(s.owner, s.name)
	return err == nil && settings.Private, err
}

// ReadsCode implements vcs.Forge. Gitea tells a user's rights only to an administrator, and leaves out those that come
// from a team. So it goes by the lists that every reader sees.
func (c *Client) ReadsCode(ctx context.Context, repo vcs.Repo, user vcs.User) (bool, error) {
	s := c.session(ctx, repo)
	collaborates, _, err := s.IsCollaborator(s.owner, s.name, user.Login)
	if collaborates || (err != nil && !errors.Is(err, vcs.ErrNotFound)) {
		return collaborates, err
	}
	teams, err := s.teams()
	if err != nil {
		return false, err
	}
	// The reviewers include the members of teams, who are all known to read the code only if every team does.
	if slices.ContainsFunc(teams, func(team *gt.Team) bool {
		return slices.Contains([]string{"", "none"}, team.UnitsMap[string(gt.RepoUnitCode)])
	}) {
		return false, nil
	}
	reviewers, _, err := s.GetReviewers(s.owner, s.name)
	return slices.ContainsFunc(reviewers, func(reviewer *gt.User) bool { return reviewer.ID == user.ID }), err
}
