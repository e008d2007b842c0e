package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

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
	// maxReason bounds a reason, in characters.
	maxReason = 500
)

// Runner runs the commands given on one merge request. They change State, which the caller saves and publishes.
type Runner struct {
	State *request.State
	// LastStanding loads the last review, which is what commands go by.
	LastStanding func(context.Context) (gate.Standing, error)
	Roles        RoleReader
	History      History
	Publisher    publish.Publisher
	// Job is nil on the server.
	Job *Job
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
	talk    conversation
	// later holds the commands that were written after this comment, and run before it.
	later []Command
	// unheard is set if the comment was written while no server was meant to obey it.
	unheard bool
	// threadFindings holds the fingerprints of the findings in whose thread the command was given.
	threadFindings []string
	standing       gate.Standing
	// maxAnswer is how long the answer may be, in bytes.
	maxAnswer int
}

// refusal is why a command is not run, in Markdown for the person who gave it.
type refusal string

func (r refusal) Error() string { return string(r) }

// runAll runs the comment's commands, and adds the answer to the state.
func (c invocation) runAll(ctx context.Context) error {
	edited, err := c.edited(ctx, c.comment)
	if err != nil {
		return err
	}
	if edited {
		c.State.Answers = append(c.State.Answers, c.answer(string(errEdited), vcs.ReactionRefused))
		return nil
	}
	first := runnable(c.comment)
	c.maxAnswer = c.Publisher.Markdown(gate.Standing{}).Limit / len(first)
	if c.threadFindings, err = c.findingsOfThread(ctx); err != nil {
		return err
	}
	var texts []string
	reaction := vcs.ReactionDone
	for _, c.Command = range first {
		text, err := runOne(ctx, c)
		if why, refused := errors.AsType[refusal](err); refused {
			text, reaction = string(why), vcs.ReactionRefused
		} else if err != nil {
			return err
		}
		texts = append(texts, strings.TrimSpace(text))
	}
	if len(Parse(c.comment.Body)) > len(first) {
		texts = append(texts, fmt.Sprintf("Only the first %d commands of a comment are run.", maxCommands))
	}
	c.State.Answers = append(c.State.Answers, c.answer(strings.Join(texts, "\n\n---\n\n"), reaction))
	return nil
}

func runnable(comment vcs.Comment) []Command {
	commands := Parse(comment.Body)
	return commands[:min(len(commands), maxCommands)]
}

func (c invocation) findingsOfThread(ctx context.Context) ([]string, error) {
	if c.comment.Thread == "" {
		return nil, nil
	}
	return c.Publisher.FindingsOf(ctx, c.comment.Thread)
}

// worthRetrying reports whether a failed call should have the comment tried again, and not refused.
func (r Runner) worthRetrying(ctx context.Context, err error) bool {
	rateLimit, transient := vcs.Retryable(err)
	return rateLimit > 0 || (transient && r.CanRetry) || (err != nil && ctx.Err() != nil)
}

// mayHeal reports whether any error, the forge's or our own, should have the comment tried again.
func (r Runner) mayHeal(ctx context.Context, err error) bool {
	return r.worthRetrying(ctx, err) || (r.CanRetry && !publish.Refused(err))
}

func runOne(ctx context.Context, c invocation) (text string, err error) {
	row, err := c.lookUp(c.Verb)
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
	if err = row.role.check(ctx, c); err == nil && row.grants && c.unheard {
		err = errUnheard
	}
	if err == nil {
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
