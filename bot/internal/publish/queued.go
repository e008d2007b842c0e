package publish

import (
	"context"
	"errors"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/vcs"
)

// queuedKind marks the comment on a commit of a merge queue.
const queuedKind = "queued"

// PublishQueued sets the status of a merge queue's commit. One that blocks takes its request out of the queue, where
// nobody would find the reason, so the request gets that as a comment.
func (p Publisher) PublishQueued(ctx context.Context, s gate.Standing, number, ahead int) (Placed, error) {
	var untold error
	if state, _ := s.StateAndReason(); state == vcs.StateFailure || state == vcs.StateError {
		untold = p.tellQueued(ctx, s, vcs.Ref{Repo: p.Request.Repo, Number: number}, ahead)
	}
	placed, err := p.setStatus(ctx, s)
	return placed, errors.Join(untold, err)
}

func (p Publisher) tellQueued(ctx context.Context, s gate.Standing, ref vcs.Ref, ahead int) error {
	comments, err := p.Forge.Comments.Comments(ctx, ref)
	told := slices.ContainsFunc(comments, func(comment vcs.Comment) bool {
		words, _, ok := marked(comment, queuedKind)
		return ok && slices.Equal(words, []string{p.Request.Head})
	})
	if err != nil || told {
		return err
	}
	text := "The queue's commit " + ShortCommit(p.Request.Head) + " did not pass. It holds this request"
	if ahead > 0 {
		text += " and the " + gate.Count(ahead, "request") + " ahead of it"
	}
	text += ", on the target's tip. Queue it again once the cause is mended or accepted, or has left the queue.\n\n"
	_, err = p.Forge.Comments.CreateComment(ctx, ref, marker(queuedKind, p.Request.Head)+text+p.Summary(s, nil, ""))
	return err
}
