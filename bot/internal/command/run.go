package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/metrics"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

const (
	// maxCommands is how many commands of one comment are run.
	maxCommands = 5
	// maxHandledComments is how many comments are remembered as handled.
	maxHandledComments = 200
	// maxReason bounds a reason, in characters.
	maxReason = 500
)

// Runner runs the commands given on one merge request. They change State, which the caller saves and publishes.
type Runner struct {
	State *request.State
	// LastStanding loads the last review, which is what commands go by.
	LastStanding func(context.Context) (gate.Standing, error)
	Roles        RoleReader
	Publisher    publish.Publisher
	// Reviews has the repository's mirror, in which fixes are committed.
	Reviews  *review.Service
	AllowFix bool
	// CanRetry is set while an outage should have a command tried again. Without it, the command is refused.
	CanRetry bool
	Metrics  *metrics.Metrics
	Log      *slog.Logger
}

// invocation is one command as someone gave it, with all that its handler needs.
type invocation struct {
	Runner
	Command
	comment vcs.Comment
	// at is when the comment's event arrived.
	at time.Time
	// threadFinding is the fingerprint of the finding in whose thread the command was given, or "".
	threadFinding string
	standing      gate.Standing
	// maxAnswer is how long the answer may be, in bytes.
	maxAnswer int
}

// refusal is why a command is not run, in Markdown for the person who gave it.
type refusal string

func (r refusal) Error() string { return string(r) }

// Run runs the commands of a comment that arrived at that time, and adds the answer to the state. It skips the bot's
// own comments, and those that it has run before.
func (r Runner) Run(ctx context.Context, comment vcs.Comment, at time.Time) error {
	commands, key := Parse(comment.Body), publish.CommentKey(comment)
	if comment.Own || len(commands) == 0 || slices.Contains(r.State.HandledComments, key) {
		return nil
	}
	if err := r.Publisher.Forge.Replies.React(ctx, r.State.Request.Ref, comment, vcs.ReactionSeen); err != nil {
		r.Log.Warn("cannot react to a command", "error", err)
	}
	// A comment takes effect as a whole, so that trying it again does nothing twice.
	before := *r.State
	if err := runAll(ctx, invocation{Runner: r, comment: comment, at: at}, commands); err != nil {
		*r.State = before
		return err
	}
	handled := append(r.State.HandledComments, key)
	r.State.HandledComments = handled[max(0, len(handled)-maxHandledComments):]
	return nil
}

func runAll(ctx context.Context, c invocation, commands []Command) (err error) {
	first := commands[:min(len(commands), maxCommands)]
	c.maxAnswer = c.Publisher.Markdown(gate.Standing{}).Limit / len(first)
	if c.comment.Thread != "" {
		if c.threadFinding, err = c.Publisher.FindingOf(ctx, c.comment.Thread); err != nil {
			return err
		}
	}
	var texts []string
	// The answer is stored until it is posted, and needs none of the comment's text.
	answer := request.Answer{To: vcs.Comment{ID: c.comment.ID, Thread: c.comment.Thread}, Reaction: vcs.ReactionDone}
	for _, c.Command = range first {
		text, err := runOne(ctx, c)
		if why, refused := errors.AsType[refusal](err); refused {
			text, answer.Reaction = string(why), vcs.ReactionRefused
		} else if err != nil {
			return err
		}
		texts = append(texts, strings.TrimSpace(text))
	}
	if len(commands) > len(first) {
		texts = append(texts, fmt.Sprintf("Only the first %d commands of a comment are run.", maxCommands))
	}
	answer.Text = strings.Join(texts, "\n\n---\n\n")
	c.State.Answers = append(c.State.Answers, answer)
	return nil
}

func runOne(ctx context.Context, c invocation) (text string, err error) {
	row, err := lookUp(c.Verb, c.AllowFix)
	if err != nil {
		c.Metrics.Commands.WithLabelValues("unknown", "refused").Inc()
		return "", err
	}
	if c.standing, err = c.LastStanding(ctx); err != nil {
		return "", err
	}
	if c.State.Current && c.standing.Result == nil {
		// The stored review has expired, and publishing starts another.
		c.State.Unpublished = true
	}
	if err = row.role.check(ctx, c); err == nil {
		text, err = row.handler(ctx, c)
	}
	outcome := "done"
	if _, refused := errors.AsType[refusal](err); refused {
		outcome = "refused"
	} else if err != nil {
		return "", err
	}
	c.Metrics.Commands.WithLabelValues(c.Verb, outcome).Inc()
	c.Log.Info("command", "command", c.Verb, "arguments", shorten(c.Arguments),
		"by", c.comment.Author.Login, "outcome", outcome)
	return text, err
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxReason {
		return string(runes[:maxReason]) + "…"
	}
	return text
}
