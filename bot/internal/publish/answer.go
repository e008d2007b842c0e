package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/vcs"
)

// CommentKey tells a comment from all others. GitHub numbers those in threads, and reviews, apart from the rest.
func CommentKey(comment vcs.Comment) string {
	switch {
	case comment.Review:
		return fmt.Sprint("review-", comment.ID)
	case comment.Thread != "":
		return fmt.Sprint("thread-", comment.ID)
	}
	return fmt.Sprint(comment.ID)
}

// Answered returns the key of the comment that this one answers, if it is an answer of ours.
func Answered(comment vcs.Comment) (key string, ok bool) {
	words, _, ours := marked(comment, answerKind)
	return strings.Join(words, " "), ours
}

// RecordIn returns the Record that an answer of ours was posted with, or "".
func RecordIn(answer vcs.Comment) string {
	_, text, isAnswer := marked(answer, answerKind)
	words, _, ok := marked(vcs.Comment{Own: isAnswer, Body: text}, recordKind)
	if !ok {
		return ""
	}
	return strings.Join(words, "")
}

// Answer posts a job's answer, and marks the comment as answered.
func (p Publisher) Answer(ctx context.Context, answer request.Answer) error {
	err := p.postAnswer(ctx, answer)
	if err == nil && !answer.Second {
		_ = p.Forge.Replies.React(ctx, p.Request.Ref, answer.To, answer.Reaction) // the reply has said all
	}
	return err
}

// postAnswer replies where the comment was made, unless that reply is there.
func (p Publisher) postAnswer(ctx context.Context, answer request.Answer) error {
	ref, key := p.Request.Ref, CommentKey(answer.To)
	if answer.Second {
		key += "-edited"
	}
	body := marker(answerKind, key) + answer.Text
	// Without its record, a comment is worked out anew by each job.
	recorded := marker(answerKind, key) + marker(recordKind, answer.Record) + answer.Text
	if answer.Record != "" && len(recorded) <= p.Forge.Capabilities.MaxBody {
		body = recorded
		if p.Forge.Capabilities.Name == vcs.Gitea {
			// A push makes a comment on a line look edited there, which would void the record.
			answer.To.Thread = ""
		}
	}
	existing, err := p.commentsBeside(ctx, answer.To)
	if err != nil {
		return err
	}
	answered := slices.ContainsFunc(existing, func(comment vcs.Comment) bool {
		to, ok := Answered(comment)
		return ok && to == key
	})
	switch {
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
