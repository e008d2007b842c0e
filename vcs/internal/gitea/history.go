package gitea

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// actionsUser is the ID of the account that a job's own token acts as.
const actionsUser = -2

// timelineEntry is a comment, a review's text or an event. All share one series of IDs with the comments on lines.
type timelineEntry struct {
	gt.Comment
	Type string
}

// timeline lists all of it at once. A page can be short, or empty, before the end, and the SDK cannot decode a label.
func (c *Client) timeline(ctx context.Context, ref vcs.Ref) (entries []timelineEntry, err error) {
	address := fmt.Sprintf("%s/api/v1/repos/%s/issues/%d/timeline", c.site, ref.Repo.Path, ref.Number)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "token "+c.settings.Token)
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	err = json.NewDecoder(resp.Body).Decode(&entries)
	return entries, errors.Join(err, resp.Body.Close())
}

// AllComments implements vcs.Forge. A review's text is a top-level comment like any other.
func (c *Client) AllComments(ctx context.Context, ref vcs.Ref) ([]vcs.Comment, error) {
	self, err := c.ownUser(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := c.timeline(ctx, ref)
	if err != nil {
		return nil, err
	}
	var all []vcs.Comment
	for _, entry := range entries {
		// A comment that came with a migration is listed as written by whoever ran that.
		if (entry.Type == "comment" || entry.Type == "review") && entry.Body != "" && entry.OriginalAuthor == "" {
			all = append(all, issueComment(&entry.Comment, self))
		}
	}
	threads, err := c.Threads(ctx, ref)
	for _, thread := range threads {
		all = append(all, thread.Comments...)
	}
	return rest.OldestFirst(all), err
}

// Edited implements vcs.Forge. The API has only a time of update, in seconds. Beside an edit, only a push that
// outdates a comment's line moves it.
func (c *Client) Edited(_ context.Context, _ vcs.Ref, comment vcs.Comment) (bool, error) {
	return comment.Touched, nil
}

// HeadAt implements vcs.Forge. A forced push deletes the record of those before it.
func (c *Client) HeadAt(ctx context.Context, mr vcs.MergeRequest, comment vcs.Comment) (string, error) {
	entries, err := c.timeline(ctx, mr.Ref)
	var pushes []rest.Push
	for _, entry := range slices.Backward(entries) {
		push := rest.Push{Order: cmp.Compare(entry.ID, comment.ID)}
		switch entry.Type {
		case "pull_push":
			var pushed struct {
				Commits []string `json:"commit_ids"`
			}
			if json.Unmarshal([]byte(entry.Body), &pushed) == nil && len(pushed.Commits) > 0 {
				push.Commit = pushed.Commits[len(pushed.Commits)-1]
			}
			pushes = append(pushes, push)
		case "change_target_branch":
			pushes = append(pushes, push)
		}
	}
	return rest.HeadAt(pushes, mr.Head), err
}

// IsBot implements vcs.Forge.
func (c *Client) IsBot(_ context.Context, _ vcs.Repo, user vcs.User) (bool, error) {
	return user.ID == actionsUser, nil
}
