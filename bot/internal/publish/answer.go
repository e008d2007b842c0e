package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/vcs"
)

// CommentKey tells a comment from all others. GitHub numbers those in threads apart from the rest.
func CommentKey(comment vcs.Comment) string {
	if comment.Thread == "" {
		return fmt.Sprint(comment.ID)
	}
	return fmt.Sprint("thread-", comment.ID)
}

// postAnswer replies where the comment was made, unless that reply is there.
func (p Publisher) postAnswer(ctx context.Context, answer request.Answer) error {
	ref, key := p.Request.Ref, CommentKey(answer.To)
	existing, err := p.commentsBeside(ctx, answer.To)
	if err != nil {
		return err
	}
	answered := slices.ContainsFunc(existing, func(comment vcs.Comment) bool {
		words, _, ok := marked(comment, answerKind)
		return ok && slices.Equal(words, []string{key})
	})
	switch body := marker(answerKind, key) + answer.Text; {
	case answered:
	case answer.To.Thread == "":
		_, err = p.Forge.Comments.CreateComment(ctx, ref, body)
	default:
		err = p.Forge.Replies.Reply(ctx, ref, answer.To.Thread, body)
	}
	// Whoever deleted the comment wants no answer to it.
	if errors.Is(err, vcs.ErrNotFound) {
		return nil
	}
	return err
}

// commentsBeside lists the comments among which an answer to this one would be.
func (p Publisher) commentsBeside(ctx context.Context, comment vcs.Comment) (comments []vcs.Comment, err error) {
	if comment.Thread == "" {
		return p.Forge.Comments.Comments(ctx, p.Request.Ref)
	}
	threads, err := p.Forge.Threads.Threads(ctx, p.Request.Ref)
	for _, thread := range threads {
		comments = append(comments, thread.Comments...)
	}
	return comments, err
}
