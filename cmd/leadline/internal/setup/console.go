package setup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/vcs"
)

// Console shows plans to a person, and carries them out with their consent.
type Console struct {
	// In is nil where there is no terminal to ask on.
	In  io.Reader
	Out io.Writer
	// Yes gives the consent beforehand.
	Yes bool
}

// Apply shows the plans, asks once, and takes their steps in order. It stops at the first that fails.
// A step may add notes to its plan, which are shown after it.
func (c Console) Apply(ctx context.Context, plans ...*vcs.Plan) error {
	for _, plan := range plans {
		c.show(plan)
	}
	if !slices.ContainsFunc(plans, func(plan *vcs.Plan) bool { return len(plan.Steps) > 0 }) {
		return nil
	}
	if err := c.confirm(ctx); err != nil {
		return err
	}
	for _, plan := range plans {
		for _, step := range plan.Steps {
			shown := len(plan.Notes)
			if err := step.Do(ctx); err != nil {
				return fmt.Errorf("%s: cannot %s: %w\nA second run goes on from here", plan.Subject, step.What, err)
			}
			c.line("done", plan.Subject+": "+step.What)
			for _, note := range plan.Notes[shown:] {
				c.line("note", note)
			}
		}
	}
	return nil
}

func (c Console) show(plan *vcs.Plan) {
	c.Say(plan.Subject + "\n")
	if len(plan.Steps) == 0 {
		c.line("ok", "nothing to change")
	}
	for _, step := range plan.Steps {
		c.line("will", step.What)
	}
	for _, note := range plan.Notes {
		c.line("note", note)
	}
}

func (c Console) line(label, text string) {
	c.Say(fmt.Sprintf("  %-5s %s\n", label, strings.ReplaceAll(text, "\n", "\n        ")))
}

// Say writes text. A reader who has gone is no reason to leave a set-up half done.
func (c Console) Say(text string) { _, _ = io.WriteString(c.Out, text) }

func (c Console) confirm(ctx context.Context) error {
	switch {
	case c.Yes:
		c.Say("\n")
		return nil
	case c.In == nil:
		return errors.New("nothing was changed: there is no terminal to ask on, so agree with --yes")
	}
	c.Say("\nMake these changes? [y/N] ")
	// The program catches an interrupt, which therefore does not end a read.
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(c.In).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was changed")
}
