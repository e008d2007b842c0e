package gitlab

import (
	"context"
	"fmt"
	"net/http"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// Comments implements vcs.Forge. A comment that someone replied to has become
// the start of a thread, and is still listed.
func (c *Client) Comments(ctx context.Context, ref vcs.Ref) ([]vcs.Comment, error) {
	discussions, self, err := c.discussions(ctx, ref)
	var comments []vcs.Comment
	for _, discussion := range discussions {
		if first := discussion.Notes[0]; first.Position == nil {
			listed := comment(first, "", self.ID)
			listed.Handle = discussion.ID
			comments = append(comments, listed)
		}
	}
	return comments, err
}

// discussions lists the discussions that a person or a bot started, and returns our own account too.
func (c *Client) discussions(ctx context.Context, ref vcs.Ref) ([]*gl.Discussion, vcs.User, error) {
	self, err := c.ownUser(ctx)
	if err != nil {
		return nil, self, err
	}
	listed, err := pages(func(page gl.ListOptions) ([]*gl.Discussion, *gl.Response, error) {
		options := gl.ListMergeRequestDiscussionsOptions(page)
		return c.api.Discussions.ListMergeRequestDiscussions(
			project(ref.Repo), ref.Number, &options, gl.WithContext(ctx),
		)
	})
	var written []*gl.Discussion
	for _, discussion := range listed {
		if len(discussion.Notes) > 0 && !discussion.Notes[0].System {
			written = append(written, discussion)
		}
	}
	return written, self, err
}

func comment(note *gl.Note, thread string, self int64) vcs.Comment {
	author := vcs.User{ID: int64(note.Author.ID), Login: note.Author.Username}
	c := vcs.Comment{ID: int64(note.ID), Thread: thread, Author: author, Own: author.ID == self, Body: note.Body}
	if note.CreatedAt != nil {
		c.Created = *note.CreatedAt
	}
	c.Touched = note.UpdatedAt == nil || !note.UpdatedAt.Equal(c.Created)
	return c
}

// CreateComment implements vcs.Forge. It makes a plain note, because an
// open thread can block the merge.
func (c *Client) CreateComment(ctx context.Context, ref vcs.Ref, body string) (vcs.Comment, error) {
	note, _, err := c.api.Notes.CreateMergeRequestNote(
		project(ref.Repo), ref.Number, &gl.CreateMergeRequestNoteOptions{Body: &body}, gl.WithContext(ctx),
	)
	if err != nil {
		return vcs.Comment{}, err
	}
	if note.ID == 0 {
		return vcs.Comment{}, fmt.Errorf(
			"%w: GitLab took the comment for quick actions and saved nothing", vcs.ErrInvalid,
		)
	}
	return comment(note, "", int64(note.Author.ID)), nil
}

// EditComment implements vcs.Forge.
func (c *Client) EditComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment, body string) error {
	_, _, err := c.api.Notes.UpdateMergeRequestNote(
		project(ref.Repo), ref.Number, int(comment.ID),
		&gl.UpdateMergeRequestNoteOptions{Body: &body}, gl.WithContext(ctx),
	)
	return err
}

// DeleteComment implements vcs.Forge.
func (c *Client) DeleteComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment) error {
	_, err := c.api.Notes.DeleteMergeRequestNote(project(ref.Repo), ref.Number, int(comment.ID), gl.WithContext(ctx))
	return err
}

// React implements vcs.Forge.
func (c *Client) React(ctx context.Context, ref vcs.Ref, comment vcs.Comment, reaction vcs.Reaction) error {
	emoji := &gl.CreateAwardEmojiOptions{Name: string(reaction)}
	if reaction == vcs.ReactionDone {
		emoji.Name = "thumbsup"
	}
	_, _, err := c.api.AwardEmoji.CreateMergeRequestAwardEmojiOnNote(
		project(ref.Repo), ref.Number, int(comment.ID), emoji, gl.WithContext(rest.Repeatable(ctx)),
	)
	if rest.Refused(err, http.StatusNotFound, "has already been taken") {
		return nil
	}
	return err
}
