package gitlab

import (
	"context"
	"errors"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

// IsPrivate implements vcs.Forge. It goes by the project, since one that hides only its code still shows its comments.
func (c *Client) IsPrivate(ctx context.Context, repo vcs.Repo) (bool, error) {
	settings, _, err := c.api.Projects.GetProject(project(repo), nil, gl.WithContext(ctx))
	return err == nil && settings.Visibility == gl.PrivateVisibility, err
}

// ReadsCode implements vcs.Forge. A Guest does not read a private project's code.
func (c *Client) ReadsCode(ctx context.Context, repo vcs.Repo, user vcs.User) (bool, error) {
	member, _, err := c.api.ProjectMembers.GetInheritedProjectMember(project(repo), int(user.ID), gl.WithContext(ctx))
	if errors.Is(err, vcs.ErrNotFound) {
		return false, nil
	}
	return err == nil && member.State == "active" && member.AccessLevel >= gl.ReporterPermissions, err
}
