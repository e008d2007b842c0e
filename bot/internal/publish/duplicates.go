package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/vcs"
)

// CommentDeleter deletes a comment.
type CommentDeleter interface {
	DeleteComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment) error
}

// RemoveDuplicates deletes what two jobs have both posted, and reports whether there was any. The oldest copy stays,
// so that both jobs keep the same one. So does a copy that somebody has replied to.
func (p Publisher) RemoveDuplicates(ctx context.Context, forge CommentDeleter) (found bool, err error) {
	comments, err := p.Forge.Comments.Comments(ctx, p.Request.Ref)
	if err != nil {
		return false, err
	}
	threads, err := p.Forge.Threads.Threads(ctx, p.Request.Ref)
	if err != nil {
		return false, err
	}
	repliedTo := map[string]bool{}
	for _, thread := range threads {
		first := thread.Comments[0]
		if thread.Anchor.Path == "" {
			// GitLab lists a top-level comment with replies among the comments too.
			first.Thread, thread.Comments = "", thread.Comments[1:]
		}
		repliedTo[CommentKey(first)] = thread.Anchor.Path == "" || len(thread.Comments) > 1
		comments = append(comments, thread.Comments...)
	}
	slices.SortStableFunc(comments, func(a, b vcs.Comment) int { return cmp.Compare(a.ID, b.ID) })

	seen := map[string]bool{}
	for _, comment := range comments {
		subject, ours := subjectOf(comment)
		if ours && seen[subject] && !repliedTo[CommentKey(comment)] {
			found = true
			if err := forge.DeleteComment(ctx, p.Request.Ref, comment); err != nil && !errors.Is(err, vcs.ErrNotFound) {
				return found, err
			}
		}
		seen[subject] = true
	}
	return found, nil
}

// subjectOf is the same for the comments that one account posted for one purpose.
func subjectOf(comment vcs.Comment) (subject string, ours bool) {
	for _, kind := range []string{summaryKind, findingKind, answerKind} {
		if words, _, ok := marked(comment, kind); ok && !comment.Earlier {
			return fmt.Sprint(comment.Author.ID, kind, words[:min(len(words), 1)]), true
		}
	}
	return "", false
}
