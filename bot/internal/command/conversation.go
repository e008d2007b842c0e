package command

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/vcs"
)

// ErrAwaitsReview means that the comments must be read again when the running review has ended.
var ErrAwaitsReview = errors.New("a job's acceptance waits for the first review")

// longestGap is how old a comment can be, at the first reading of its request, and still be from an outage. An older
// one is taken to be from before leadline was installed, or read such comments.
const longestGap = 24 * time.Hour

const (
	errUnheard = refusal("Nothing was changed, because leadline was not taking commands when this was written. " +
		"Say it again if it still holds.")
	errFailed = refusal("Nothing was changed, because this could not be run. leadline's log says why.")
	errEdited = refusal("Nothing was changed, because the forge does not show this comment to be as it was written. " +
		"Others can edit a comment, so an edited one gives no command. Write it in a new comment.")
	editedSince = "This comment was edited after it was answered, and an edit gives no command. "
)

// RunNew runs the commands of a request's comments that were neither run nor answered before, and adds the answers
// to the state. edits are the comments that a webhook called edited, which can only keep a command from being run.
func (r Runner) RunNew(ctx context.Context, comments, edits []vcs.Comment) error {
	talk := r.conversation(comments)
	var waiting error
	for i, comment := range talk.commands {
		reported := slices.ContainsFunc(edits, func(edit vcs.Comment) bool { return talk.same(edit, comment) })
		comment.Touched = comment.Touched || reported
		c := invocation{Runner: r, talk: talk, comment: comment}
		var err error
		switch commands := runnable(comment); {
		case c.handled():
			if reported {
				err = c.answerEdit(ctx)
			}
		case waiting != nil && (gives(commands, "accept") || gives(commands, "unaccept")):
			// These keep their order. An override does not wait for a review.
		case len(talk.answersTo(comment)) > 0:
			err = c.once(func() error { return c.takeOver(ctx) })
		default:
			c.later = r.alreadyRun(talk, talk.commands[i+1:])
			err = c.runNew(ctx)
		}
		if errors.Is(err, ErrAwaitsReview) {
			waiting = err
		} else if err != nil {
			return err
		}
	}
	r.dropTakenBack(talk)
	return waiting
}

// runNew answers a comment that keeps failing too, or it would hold up all after it.
func (c invocation) runNew(ctx context.Context) error {
	read, written := c.State.Read, c.comment.Created
	c.unheard = written.Before(read.Shadowed) || (read.Since.IsZero() && time.Since(written) > longestGap)
	if err := c.Publisher.Forge.Replies.React(ctx, c.State.Request.Ref, c.comment, vcs.ReactionSeen); err != nil {
		c.Log.Warn("cannot react to a command", "error", err)
	}
	err := c.once(func() error { return c.runAll(ctx) })
	if err == nil || c.mayHeal(ctx, err) {
		return err
	}
	c.Log.Warn("cannot run a command", "error", err)
	return c.once(func() error {
		c.State.Answers = append(c.State.Answers, c.answer(string(errFailed), vcs.ReactionRefused))
		return nil
	})
}

// once has a comment take effect as a whole or not at all, so that trying it again does nothing twice.
func (c invocation) once(run func() error) error {
	before := *c.State
	if err := run(); err != nil {
		*c.State = before
		return err
	}
	c.State.HandledComments = append(c.State.HandledComments, publish.CommentKey(c.comment))
	return nil
}

func (c invocation) handled() bool {
	return slices.ContainsFunc(c.talk.keys(c.comment), func(key string) bool {
		return slices.Contains(c.State.HandledComments, key)
	})
}

// alreadyRun returns the commands of those comments that were run or answered.
func (r Runner) alreadyRun(talk conversation, comments []vcs.Comment) (run []Command) {
	for _, comment := range comments {
		if (invocation{Runner: r, talk: talk, comment: comment}).handled() || len(talk.answersTo(comment)) > 0 {
			run = append(run, Parse(comment.Body)...)
		}
	}
	return run
}

// edited reports whether a comment was edited. If the forge will not say, any update counts as an edit.
func (r Runner) edited(ctx context.Context, comment vcs.Comment) (bool, error) {
	edited, err := r.History.Edited(ctx, r.State.Request.Ref, comment)
	if err == nil || r.worthRetrying(ctx, err) {
		return edited, err
	}
	r.Log.Warn("cannot tell whether a comment was edited", "error", err)
	return comment.Touched, nil
}

// answerEdit tells whoever mends a command in place that this does nothing.
func (c invocation) answerEdit(ctx context.Context) error {
	edited, err := c.edited(ctx, c.comment)
	if edited && err == nil {
		c.addSecondAnswer(editedSince + "What the first answer says still holds.")
	}
	return err
}

func (c invocation) addSecondAnswer(text string) {
	answer := c.answer(text, vcs.ReactionRefused)
	answer.Second = true
	c.State.Answers = append(c.State.Answers, answer)
}

// answer needs none of the comment's text, which would be stored with it until it is posted.
func (c invocation) answer(text string, reaction vcs.Reaction) request.Answer {
	to := vcs.Comment{ID: c.comment.ID, Thread: c.comment.Thread, Review: c.comment.Review, Handle: c.comment.Handle}
	return request.Answer{To: to, Text: text, Reaction: reaction}
}

// conversation is all that was written on a request.
type conversation struct {
	all []vcs.Comment
	// commands are the comments in which a person gives one.
	commands []vcs.Comment
	// answers holds ours by the key of the comment that they answer.
	answers map[string][]vcs.Comment
	// oneSeries is set where an ID alone names a comment.
	oneSeries bool
}

func (r Runner) conversation(comments []vcs.Comment) conversation {
	talk := conversation{
		all: comments, answers: map[string][]vcs.Comment{},
		oneSeries: r.Publisher.Forge.Capabilities.Name != vcs.GitHub,
	}
	for _, comment := range comments {
		if key, isAnswer := publish.Answered(comment); isAnswer {
			talk.answers[key] = append(talk.answers[key], comment)
		} else if !comment.Own && len(Parse(comment.Body)) > 0 {
			talk.commands = append(talk.commands, comment)
		}
	}
	return talk
}

// keys returns those that a comment can have had. On GitLab a reply turns a top-level comment into one of a thread.
func (t conversation) keys(comment vcs.Comment) []string {
	keys := []string{publish.CommentKey(comment)}
	if t.oneSeries && comment.Thread != "" {
		keys = append(keys, publish.CommentKey(vcs.Comment{ID: comment.ID}))
	}
	return keys
}

func (t conversation) same(a, b vcs.Comment) bool {
	return a.ID == b.ID && (t.oneSeries || publish.CommentKey(a) == publish.CommentKey(b))
}

func (t conversation) answersTo(comment vcs.Comment) (answers []vcs.Comment) {
	for _, key := range slices.Backward(t.keys(comment)) {
		answers = append(answers, t.answers[key]...)
	}
	return answers
}

func gives(commands []Command, verb string) bool {
	return slices.ContainsFunc(commands, func(c Command) bool { return c.Verb == verb })
}
