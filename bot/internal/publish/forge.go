package publish

import (
	"context"
	"errors"

	"github.com/leadline-bot/leadline/vcs"
)

// Forge holds the parts of a forge that publishing uses.
type Forge struct {
	Capabilities vcs.Capabilities
	Comments     CommentWriter
	Threads      ThreadWriter
	Conversation ConversationReader
	Rules        RuleReader
	Replies      Replier
	Statuses     StatusSetter
}

// CommentWriter lists and writes comments.
type CommentWriter interface {
	Comments(ctx context.Context, ref vcs.Ref) ([]vcs.Comment, error)
	CreateComment(ctx context.Context, ref vcs.Ref, body string) (vcs.Comment, error)
	EditComment(ctx context.Context, ref vcs.Ref, comment vcs.Comment, body string) error
}

// ThreadWriter lists, starts and resolves threads on the diff.
type ThreadWriter interface {
	Threads(ctx context.Context, ref vcs.Ref) ([]vcs.Thread, error)
	CreateThreads(ctx context.Context, ref vcs.Ref, review vcs.Review) (refused []int, err error)
	Resolve(ctx context.Context, ref vcs.Ref, thread vcs.Thread, resolved bool) error
}

// RuleReader tells whether an open thread blocks a merge.
type RuleReader interface {
	ThreadsBlock(ctx context.Context, repo vcs.Repo, branch string) (bool, error)
}

// ConversationReader lists the comments of every kind.
type ConversationReader interface {
	AllComments(ctx context.Context, ref vcs.Ref) ([]vcs.Comment, error)
}

// Replier responds to a person's comment.
type Replier interface {
	Reply(ctx context.Context, ref vcs.Ref, thread, body string) error
	React(ctx context.Context, ref vcs.Ref, comment vcs.Comment, reaction vcs.Reaction) error
}

// StatusSetter sets the check on a commit.
type StatusSetter interface {
	SetStatus(ctx context.Context, repo vcs.Repo, status vcs.Status) error
}

// Refused reports whether the forge turned a call down, so that trying it again and again is unlikely to help.
func Refused(err error) bool {
	if _, transient := vcs.Retryable(err); transient {
		return false
	}
	_, answered := errors.AsType[*vcs.Error](err)
	return answered || errors.Is(err, vcs.ErrStale) || errors.Is(err, vcs.ErrUnauthorized)
}
