package gitea

import (
	"context"
	"fmt"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// Comments implements vcs.Forge.
func (c *Client) Comments(ctx context.Context, ref vcs.Ref) ([]vcs.Comment, error) {
	self, err := c.ownUser(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := c.session(ctx, ref.Repo).issueComments(ref.Number)
	var comments []vcs.Comment
	for _, comment := range listed {
		comments = append(comments, issueComment(comment, self))
	}
	return comments, err
}

func (s session) issueComments(number int) ([]*gt.Comment, error) {
	return pages(func(page gt.ListOptions) ([]*gt.Comment, *gt.Response, error) {
		return s.ListIssueComments(s.owner, s.name, int64(number), gt.ListIssueCommentOptions{ListOptions: page})
	})
}

func issueComment(comment *gt.Comment, self vcs.User) vcs.Comment {
	author := user(comment.Poster)
	return vcs.Comment{
		ID: comment.ID, Author: author, Own: author.ID == self.ID, Body: comment.Body, Created: comment.Created,
		Touched: !comment.Updated.Equal(comment.Created),
	}
}

// CreateComment implements vcs.Forge.
func (c *Client) CreateComment(ctx context.Context, ref vcs.Ref, body string) (vcs.Comment, error) {
	s := c.session(ctx, ref.Repo)
	created, _, err := s.CreateIssueComment(s.owner, s.name, int64(ref.Number), gt.CreateIssueCommentOption{Body: body})
	if err != nil {
		return vcs.Comment{}, err
	}
	return issueComment(created, user(created.Poster)), nil
}

// EditComment implements vcs.Forge.
func (c *Client) EditComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment, body string) error {
	if comment.Thread != "" && comment.Thread != fmt.Sprint(comment.ID) {
		body += fmt.Sprintf(replyMarker, comment.Thread)
	}
	s := c.session(ctx, ref.Repo)
	_, _, err := s.EditIssueComment(s.owner, s.name, comment.ID, gt.EditIssueCommentOption{Body: body})
	return err
}

// DeleteComment implements vcs.Forge.
func (c *Client) DeleteComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment) error {
	s := c.session(ctx, ref.Repo)
	_, err := s.DeleteIssueComment(s.owner, s.name, comment.ID)
	return err
}

// React implements vcs.Forge.
func (c *Client) React(ctx context.Context, ref vcs.Ref, comment vcs.Comment, reaction vcs.Reaction) error {
	s := c.session(rest.Repeatable(ctx), ref.Repo)
	_, _, err := s.PostIssueCommentReaction(s.owner, s.name, comment.ID, string(reaction))
	return err
}
