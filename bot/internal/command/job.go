package command

import (
	"context"
	"errors"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// Job is what a CI job has in place of a stored state.
type Job struct {
	// Review reviews another commit of the request, against the same target.
	Review func(ctx context.Context, commit string) (*review.Result, error)
}

// Replay is for a job, whose state starts empty. It works out the decisions from all of a request's comments, with
// the roles that their writers have now. It adds an answer to the state for each comment that has none.
func (r Runner) Replay(ctx context.Context, comments []vcs.Comment) error {
	talk := r.conversation(comments)
	for _, comment := range talk.commands {
		if err := (invocation{Runner: r, talk: talk, comment: comment}).replay(ctx); err != nil {
			return err
		}
	}
	r.dropTakenBack(talk)
	return nil
}

func (c invocation) replay(ctx context.Context) error {
	commands := Parse(c.comment.Body)
	answered := len(c.talk.answersTo(c.comment)) > 0
	kept, err := c.keptRecord(ctx)
	switch {
	case err != nil:
		return err
	case kept != nil && kept.Commands == digest(commands):
		return c.restore(ctx, *kept)
	case kept != nil:
		c.addSecondAnswer(editedSince + "It no longer accepts or passes anything. Write it in a new comment.")
		return nil
	case answered && !gives(commands, "accept") && !gives(commands, "unaccept") && !gives(commands, "override"):
		return nil
	}
	before := *c.State
	if err := c.runAll(ctx); err != nil {
		return err
	}
	if answered {
		c.State.Answers = before.Answers
		return nil
	}
	encoded, err := recordOf(commands, before, *c.State).encode()
	c.State.Answers[len(c.State.Answers)-1].Record = encoded
	return err
}

// keptRecord returns the first record of the comment, unless somebody has edited that.
func (c invocation) keptRecord(ctx context.Context) (*record, error) {
	for _, answer := range c.talk.answersTo(c.comment) {
		if kept, ok := recordIn(answer); ok {
			if edited, err := c.edited(ctx, answer); edited || err != nil {
				return nil, err
			}
			return &kept, nil
		}
	}
	return nil, nil
}

// takeOver has the server keep what a job decided on a comment.
func (c invocation) takeOver(ctx context.Context) error {
	kept, err := c.keptRecord(ctx)
	if kept == nil || kept.Commands != digest(Parse(c.comment.Body)) {
		return err
	}
	// Those who can edit a comment can often run a job too, and so write its record.
	if edited, err := c.edited(ctx, c.comment); edited || err != nil {
		return err
	}
	if s := c.State; len(kept.Accepted) > 0 && s.LastReview.Token == "" && s.AwaitedReview != "" &&
		s.Failure.Reason == "" {
		return ErrAwaitsReview
	}
	c.State.Unpublished = true
	return c.restore(ctx, *kept)
}

// restore takes the scope of each decision from the record, and the right to it from the comment and its writer.
func (c invocation) restore(ctx context.Context, kept record) (err error) {
	if c.standing, err = c.LastStanding(ctx); err != nil {
		return err
	}
	commands := Parse(c.comment.Body)
	commands = commands[:min(len(commands), maxCommands)]
	if gives(commands, "unaccept") {
		if err := c.unacceptAgain(ctx, commands); err != nil {
			return err
		}
	}
	if c.Verb = "accept"; gives(commands, c.Verb) && len(kept.Accepted) > 0 {
		err := mayAccept(ctx, c)
		if err == nil {
			for _, a := range kept.Accepted {
				a.Decision = c.decision(a.Reason)
				c.State.Acceptances = append(c.State.Acceptances, a)
			}
		} else if err := c.logRefusal(err); err != nil {
			return err
		}
	}
	now := c.State.Request
	if c.Verb = "override"; !gives(commands, c.Verb) || kept.Override == nil || kept.Head != now.Head ||
		kept.Target != now.TargetBranch {
		return nil
	}
	if err = mayMaintain(ctx, c); err == nil {
		c.State.Override = new(c.decision(kept.Override.Reason))
	}
	return c.logRefusal(err)
}

// unacceptAgain also takes back an acceptance that did not count when the record was made, and counts now.
func (c invocation) unacceptAgain(ctx context.Context, commands []Command) (err error) {
	if c.threadFindings, err = c.findingsOfThread(ctx); err != nil {
		return err
	}
	for _, c.Command = range commands {
		if c.Verb != "unaccept" {
			continue
		}
		if err = mayWrite(ctx, c); err == nil {
			_, err = unaccept(ctx, c)
		}
		if _, refused := errors.AsType[refusal](err); err != nil && !refused {
			return err
		}
	}
	return nil
}

// logRefusal returns any other error.
func (c invocation) logRefusal(err error) error {
	why, refused := errors.AsType[refusal](err)
	if !refused {
		return err
	}
	c.Log.Warn("an earlier command no longer counts", "command", c.Verb, "by", c.comment.Author.Login, "why", why)
	return nil
}

func (r Runner) dropTakenBack(talk conversation) {
	for _, answer := range talk.all {
		kept, _ := recordIn(answer)
		taken := func(a gate.Acceptance) bool { return slices.Contains(kept.TakenBack, acceptanceName(a)) }
		if slices.ContainsFunc(r.State.Acceptances, taken) {
			r.State.Acceptances, r.State.Unpublished = slices.DeleteFunc(slices.Clone(r.State.Acceptances), taken), true
		}
	}
}

// needsServer is the role of the commands that a job cannot run.
func needsServer(instead string) role {
	return role{"only with a server", func(context.Context, invocation) error {
		return refusal("leadline runs as a CI job here. " + instead)
	}}
}
