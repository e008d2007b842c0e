package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// AllComments implements vcs.Forge. It leaves out internal notes, which an answer would repeat in public.
func (c *Client) AllComments(ctx context.Context, ref vcs.Ref) ([]vcs.Comment, error) {
	discussions, self, err := c.discussions(ctx, ref)
	var all []vcs.Comment
	for _, discussion := range discussions {
		thread := discussion.ID
		if discussion.IndividualNote {
			thread = ""
		}
		for _, note := range discussion.Notes {
			if !note.System && !note.Internal {
				all = append(all, comment(note, thread, self.ID))
			}
		}
	}
	return rest.OldestFirst(all), err
}

// Edited implements vcs.Forge. Only GraphQL tells an edit from a reaction, a first reply or a resolved thread.
func (c *Client) Edited(ctx context.Context, _ vcs.Ref, comment vcs.Comment) (bool, error) {
	if !comment.Touched {
		return false, nil
	}
	query := fmt.Sprintf(`{ note(id: "gid://gitlab/Note/%d") { lastEditedBy { username } } }`, comment.ID)
	req, err := c.api.NewRequest(http.MethodPost, "", struct {
		Query string `json:"query"`
	}{query}, []gl.RequestOptionFunc{gl.WithContext(rest.Repeatable(ctx))})
	if err != nil {
		return true, err
	}
	if req.URL, err = url.Parse(c.site + "/api/graphql"); err != nil {
		return true, err
	}
	req.Header.Set("Authorization", "Bearer "+c.settings.Token)
	var answer struct {
		Data struct {
			Note *struct{ LastEditedBy struct{ Username string } }
		}
	}
	if _, err := c.api.Do(req, &answer); err != nil || answer.Data.Note == nil {
		return true, err
	}
	// Some versions name the stand-in for deleted accounts where nobody has edited.
	editor := answer.Data.Note.LastEditedBy.Username
	return editor != "" && editor != "ghost", nil
}

// HeadAt implements vcs.Forge. Each push and each new target makes a version of the diff.
func (c *Client) HeadAt(ctx context.Context, mr vcs.MergeRequest, comment vcs.Comment) (string, error) {
	versions, _, err := c.api.MergeRequests.GetMergeRequestDiffVersions(
		project(mr.Repo), mr.Number, &gl.GetMergeRequestDiffVersionsOptions{PerPage: pageSize}, gl.WithContext(ctx),
	)
	var pushes []rest.Push
	for i, version := range versions {
		push := rest.Push{Commit: version.HeadCommitSHA}
		if version.CreatedAt != nil {
			push.Order = version.CreatedAt.Compare(comment.Created)
		}
		if i+1 < len(versions) && versions[i+1].HeadCommitSHA == push.Commit {
			push.Commit = ""
		}
		pushes = append(pushes, push)
	}
	return rest.HeadAt(pushes, mr.Head), err
}

// IsBot implements vcs.Forge. A bot must be a member too, since anyone can make one that comments on public projects.
func (c *Client) IsBot(ctx context.Context, repo vcs.Repo, user vcs.User) (bool, error) {
	account, _, err := c.api.Users.GetUser(int(user.ID), gl.GetUsersOptions{}, gl.WithContext(ctx))
	if errors.Is(err, vcs.ErrNotFound) {
		return false, nil
	}
	if err != nil || !account.Bot {
		return false, err
	}
	role, err := c.Role(ctx, repo, user)
	return role >= vcs.RoleWrite, err
}
