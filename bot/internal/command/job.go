package command

import (
	"context"
	"errors"
	"slices"
	"strings"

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
	commands, answers := Parse(c.comment.Body), c.talk.answersTo(c.comment)
	if len(answers) == 0 {
		before := *c.State
		if err := c.runAll(ctx); err != nil {
			return err
		}
		encoded, err := recordOf(commands, before, *c.State).encode()
		c.State.Answers[len(c.State.Answers)-1].Record = encoded
		return err
	}
	kept, err := c.keptRecord(ctx)
	switch {
	case err != nil:
		return err
	case kept == nil:
		return c.followAnswer(ctx, answers[0].Body)
	case kept.Commands == digest(commands):
		return c.restore(ctx, *kept)
	}
	c.addSecondAnswer(editedSince + "It no longer accepts or passes anything. Write it in a new comment.")
	return c.runAgain(ctx, nil)
}

// followAnswer is for an answer without a record, such as the server's. What it refused stays refused.
func (c invocation) followAnswer(ctx context.Context, answer string) error {
	granted := map[string]bool{
		"accept": strings.Contains(answer, acceptedScope), "override": strings.Contains(answer, overrideScope),
	}
	if granted["accept"] || granted["override"] {
		if edited, err := c.edited(ctx, c.comment); err != nil {
			return err
		} else if edited {
			clear(granted)
		}
	}
	return c.runAgain(ctx, granted)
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
	now := c.State.Request
	overrides := kept.Override != nil && kept.Head == now.Head && kept.Target == now.TargetBranch
	if now.Fork {
		// Other workflows comment under the job's account, and can repeat what a fork's author wrote. So the comment
		// is worked out anew, and its record can only narrow that.
		before := c.State.Acceptances
		err := c.runAgain(ctx, map[string]bool{"accept": len(kept.Accepted) > 0, "override": overrides})
		added := missingFrom(before, c.State.Acceptances)
		c.State.Acceptances = append(missingFrom(added, c.State.Acceptances), kept.narrow(added)...)
		return err
	}
	if err := c.runAgain(ctx, nil); err != nil {
		return err
	}
	if c.standing, err = c.LastStanding(ctx); err != nil {
		return err
	}
	commands := runnable(c.comment)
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
	if c.Verb = "override"; !gives(commands, c.Verb) || !overrides {
		return nil
	}
	if err = mayMaintain(ctx, c); err == nil {
		c.State.Override = new(c.decision(kept.Override.Reason))
	}
	return c.logRefusal(err)
}

// runAgain runs those commands of an answered comment whose verbs are set, and answers nothing. An unaccept always
// runs, since an acceptance that did not count when it was answered can count now.
func (c invocation) runAgain(ctx context.Context, verbs map[string]bool) (err error) {
	for _, c.Command = range runnable(c.comment) {
		if c.Verb != "unaccept" && !verbs[c.Verb] {
			continue
		}
		if c.threadFindings, err = c.findingsOfThread(ctx); err != nil {
			return err
		}
		_, err := runOne(ctx, c)
		if err := c.logRefusal(err); err != nil {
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
