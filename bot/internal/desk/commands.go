package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/analysis/report/markdown"
	"github.com/leadline-bot/leadline/bot/internal/command"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/config/spelling"
	"github.com/leadline-bot/leadline/vcs"
)

const (
	// maxCommands is how many commands of one comment are run.
	maxCommands = 5
	// maxHeard is how many comments are remembered as acted on.
	maxHeard = 200
	// maxReason bounds a reason, in characters.
	maxReason = 500
)

// refusal is why a command is not carried out, in Markdown for the person who gave it.
type refusal string

func (r refusal) Error() string { return string(r) }

// call is one command and its circumstances.
type call struct {
	command.Command
	comment vcs.Comment
	at      time.Time
	// finding is the fingerprint of the finding in whose thread it was given, or "".
	finding  string
	standing gate.Standing
	// room is how long the answer may be.
	room int
}

// handlers carry out a command and return the answer. An error that is no refusal has it tried again.
var handlers = map[command.Verb]func(*visit, context.Context, call) (string, error){
	command.Help:     (*visit).help,
	command.Explain:  (*visit).explain,
	command.Diff:     (*visit).diff,
	command.Review:   (*visit).reviewAgain,
	command.Accept:   (*visit).accept,
	command.Unaccept: (*visit).unaccept,
	command.Override: (*visit).override,
	command.Fix:      (*visit).fix,
}

func (v *visit) hear(ctx context.Context, event vcs.Event, at time.Time) error {
	if v.Settings.Shadow {
		return nil
	}
	comments, err := v.forge.EventComments(ctx, event)
	for _, comment := range comments {
		commands, key := command.Parse(comment.Body), publish.CommentKey(comment)
		if comment.Own || len(commands) == 0 || slices.Contains(v.Heard, key) {
			continue
		}
		// A comment takes effect as a whole, so that trying it again does nothing twice.
		before, ordered := v.state, v.ordered
		if err := v.obey(ctx, comment, commands, at); err != nil {
			v.state, v.ordered = before, ordered
			return err
		}
		v.Heard = append(v.Heard[max(0, len(v.Heard)+1-maxHeard):], key)
	}
	if refused(err) {
		v.log.Warn("cannot read a comment", "delivery", event.Delivery, "error", err)
		return nil
	}
	return err
}

func (v *visit) obey(ctx context.Context, comment vcs.Comment, commands []command.Command, at time.Time) (err error) {
	if err := v.forge.React(ctx, v.Request.Ref, comment, vcs.ReactionSeen); err != nil {
		v.log.Warn("cannot react to a command", "delivery", v.Delivery, "error", err)
	}
	run := commands[:min(len(commands), maxCommands)]
	c := call{comment: comment, at: at, room: v.publisher().Markdown(gate.Standing{}).Limit / len(run)}
	if comment.Thread != "" {
		if c.finding, err = v.publisher().FindingOf(ctx, comment.Thread); err != nil {
			return err
		}
	}
	var texts []string
	// The answer is stored until it is posted, and needs none of the comment's text.
	answer := publish.Answer{To: vcs.Comment{ID: comment.ID, Thread: comment.Thread}, Reaction: vcs.ReactionDone}
	for _, c.Command = range run {
		text, err := v.carryOut(ctx, c)
		if why, ok := errors.AsType[refusal](err); ok {
			text, answer.Reaction = string(why), vcs.ReactionRefused
		} else if err != nil {
			return err
		}
		texts = append(texts, strings.TrimSpace(text))
	}
	if len(commands) > len(run) {
		texts = append(texts, fmt.Sprintf("Only the first %d commands of a comment are run.", maxCommands))
	}
	answer.Text = strings.Join(texts, "\n\n---\n\n")
	v.Answers = append(v.Answers, answer)
	return nil
}

func (v *visit) carryOut(ctx context.Context, c call) (text string, err error) {
	handler, known := handlers[c.Verb]
	if !known {
		v.Metrics.Commands.WithLabelValues("unknown", "refused").Inc()
		return "", refusal(fmt.Sprintf("There is no command %s. Did you mean `/leadline %s`? `/leadline help` lists them all.",
			markdown.Code(string(c.Verb)), spelling.Closest(string(c.Verb), command.Verbs)))
	}
	if c.standing, err = v.lastStanding(ctx); err != nil {
		return "", err
	}
	if v.Current && c.standing.Result == nil {
		// The stored review has expired, and publishing orders another.
		v.Unpublished = true
	}
	text, err = handler(v, ctx, c)
	outcome := "done"
	if _, ok := errors.AsType[refusal](err); ok {
		outcome = "refused"
	} else if err != nil {
		return "", err
	}
	v.Metrics.Commands.WithLabelValues(string(c.Verb), outcome).Inc()
	v.log.Info("command", "delivery", v.Delivery, "command", c.Verb, "arguments", shorten(c.Arguments), "by", c.comment.Author.Login, "outcome", outcome)
	return text, err
}

// need refuses unless the request is open and the forge says that the commenter has that role.
func (v *visit) need(ctx context.Context, c call, least vcs.Role) error {
	if !v.Request.Open {
		return refusal("This request is closed.")
	}
	if least == vcs.RoleNone {
		return nil
	}
	role, err := v.forge.Role(ctx, v.Request.Repo, c.comment.Author)
	if wait, passing := vcs.Retryable(err); wait > 0 || passing && v.work.Attempts < quietAttempts || ctx.Err() != nil {
		return err
	}
	who := markdown.Code(c.comment.Author.Login)
	switch {
	case err != nil:
		v.log.Warn("cannot tell a commenter's rights", "delivery", v.Delivery, "user", c.comment.Author.Login, "error", err)
		return refusal("Nothing was changed, because the forge would not say what rights " + who + " has. The server's log has its answer.")
	case role >= least:
		return nil
	case least == vcs.RoleMaintain:
		return refusal(fmt.Sprintf("Nothing was changed: `/leadline %s` needs a maintainer here, and %s is not one.", c.Verb, who))
	}
	return refusal(fmt.Sprintf("Nothing was changed: `/leadline %s` needs write access, which %s does not have.", c.Verb, who))
}

func (v *visit) byAuthor(c call) bool { return c.comment.Author.ID == v.Request.Author.ID }

func (v *visit) reviewAgain(ctx context.Context, c call) (string, error) {
	least := vcs.RoleWrite
	if v.byAuthor(c) {
		least = vcs.RoleNone
	}
	if err := v.need(ctx, c, least); err != nil {
		return "", err
	}
	v.order(awaited)
	return "Reviewing " + publish.ShortCommit(v.Request.Head) + " again.", nil
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxReason {
		return string(runes[:maxReason]) + "…"
	}
	return text
}
