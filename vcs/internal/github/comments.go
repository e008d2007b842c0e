package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// Comments implements vcs.Forge.
func (c *Client) Comments(ctx context.Context, ref vcs.Ref) ([]vcs.Comment, error) {
	self, err := c.Account(ctx)
	if err != nil {
		return nil, err
	}
	s := c.session(ref.Repo)
	listed, err := pages(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return s.Issues.ListComments(ctx, s.owner, s.name, ref.Number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	var comments []vcs.Comment
	for _, comment := range listed {
		comments = append(comments, issueComment(comment, self))
	}
	return comments, err
}

func issueComment(comment *gh.IssueComment, self string) vcs.Comment {
	author := user(comment.GetUser())
	return vcs.Comment{
		ID: comment.GetID(), Handle: comment.GetNodeID(), Author: author, Own: author.Login == self,
		Body: comment.GetBody(), Created: comment.GetCreatedAt().Time,
		Touched: !comment.GetUpdatedAt().Equal(comment.GetCreatedAt()),
	}
}

// CreateComment implements vcs.Forge.
func (c *Client) CreateComment(ctx context.Context, ref vcs.Ref, body string) (vcs.Comment, error) {
	s := c.session(ref.Repo)
	created, _, err := s.Issues.CreateComment(ctx, s.owner, s.name, ref.Number, &gh.IssueComment{Body: &body})
	if err != nil {
		return vcs.Comment{}, err
	}
	return issueComment(created, created.GetUser().GetLogin()), nil
}

// EditComment implements vcs.Forge.
func (c *Client) EditComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment, body string) (err error) {
	s := c.session(ref.Repo)
	if comment.Thread == "" {
		_, _, err = s.Issues.EditComment(ctx, s.owner, s.name, comment.ID, &gh.IssueComment{Body: &body})
	} else {
		_, _, err = s.PullRequests.EditComment(ctx, s.owner, s.name, comment.ID, &gh.PullRequestComment{Body: &body})
	}
	return err
}

// DeleteComment implements vcs.Forge.
func (c *Client) DeleteComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment) error {
	s := c.session(ref.Repo)
	remove := s.Issues.DeleteComment
	if comment.Thread != "" {
		remove = s.PullRequests.DeleteComment
	}
	_, err := remove(ctx, s.owner, s.name, comment.ID)
	return err
}

// React implements vcs.Forge.
func (c *Client) React(ctx context.Context, ref vcs.Ref, comment vcs.Comment, reaction vcs.Reaction) error {
	s := c.session(ref.Repo)
	if comment.Review {
		return s.reactToReview(ctx, comment, reaction)
	}
	create := s.Reactions.CreateIssueCommentReaction
	if comment.Thread != "" {
		create = s.Reactions.CreatePullRequestCommentReaction
	}
	_, _, err := create(rest.Repeatable(ctx), s.owner, s.name, comment.ID, string(reaction))
	return err
}
