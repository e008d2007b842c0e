package command

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/analysis/report/markdown"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// promptly is how old a comment may be for our own knowledge of the head to stand in for the forge's record.
const promptly = 2 * time.Minute

var fullCommit = regexp.MustCompile(`\b[0-9a-f]{40}\b`)

// History asks the forge what a comment's text cannot tell.
type History interface {
	Edited(ctx context.Context, ref vcs.Ref, comment vcs.Comment) (bool, error)
	HeadAt(ctx context.Context, mr vcs.MergeRequest, comment vcs.Comment) (string, error)
}

// seenHead returns the commit that was head when the comment was written, or a refusal.
func (c invocation) seenHead(ctx context.Context) (string, error) {
	now := request.PositionOf(c.State.Request)
	if strings.Contains(c.comment.Body, now.Head) {
		return now.Head, nil
	}
	head, err := c.History.HeadAt(ctx, c.State.Request, c.comment)
	switch {
	case c.worthRetrying(ctx, err):
		return "", err
	case err != nil:
		c.Log.Warn("cannot tell when the branch was pushed to", "error", err)
	case head != "":
		return head, nil
	}
	// The last event can tell of a push that the API does not show yet.
	if announced := c.State.Announced.Head; announced != "" && announced != now.Head {
		c.State.Announced = now
		return "", c.moved()
	}
	if c.State.Read.Position == now && time.Since(c.comment.Created) < promptly {
		return now.Head, nil
	}
	if named := fullCommit.FindString(c.comment.Body); named != "" && c.Job != nil {
		return named, nil
	}
	return "", refusal("Nothing was changed, because the forge does not show that the request had this commit and " +
		"this target when the comment was written. Say it again, with the commit's full id in the comment: " +
		markdown.Code(now.Head) + ".")
}

func (c invocation) moved() error {
	return refusal("Nothing was changed, because the branch has moved since this comment was written. " +
		"Say it again if it is meant for " + publish.ShortCommit(c.State.Request.Head) + ".")
}

// requireSameHead refuses unless the head is the one that the comment's writer saw.
func (c invocation) requireSameHead(ctx context.Context) error {
	head, err := c.seenHead(ctx)
	if err == nil && head != c.State.Request.Head {
		return c.moved()
	}
	return err
}

// seenReview returns the review that the comment's writer had before them, or a refusal.
func (c invocation) seenReview(ctx context.Context) (*review.Result, error) {
	if c.standing.Result == nil {
		return nil, errNoReview
	}
	// The comment is newer than the last reading, and no review has come since.
	if token := c.State.Read.Review; token != "" && token == c.State.LastReview.Token {
		return c.standing.Result, nil
	}
	head, err := c.seenHead(ctx)
	if err != nil {
		return nil, err
	}
	result := c.standing.Result
	if head != result.Report.Head {
		if c.Job == nil {
			return nil, c.moved()
		}
		if result, err = c.Job.Review(ctx, head); err != nil {
			c.Log.Warn("cannot review the commit that a comment was written for", "commit", head, "error", err)
			return nil, c.moved()
		}
	}
	return c.onlyShown(result), nil
}

// onlyShown leaves out the findings that a move of the target can have brought since the comment was written.
func (c invocation) onlyShown(result *review.Result) *review.Result {
	// A fork's job shows the findings on its own page, and cannot update the summary.
	summarised := slices.ContainsFunc(c.talk.all, publish.IsSummary) && (c.Job == nil || !c.State.Request.Fork)
	seen, shown := *result, *result.Report
	shown.Findings = slices.DeleteFunc(slices.Clone(shown.Findings), func(f report.Finding) bool {
		names := func(comment vcs.Comment) bool {
			return (comment.Own || c.talk.same(comment, c.comment)) && strings.Contains(comment.Body, f.Fingerprint)
		}
		return (summarised || f.OfMerge) && !slices.ContainsFunc(c.talk.all, names)
	})
	seen.Report = &shown
	return &seen
}
