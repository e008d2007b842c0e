package setup_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/cmd/leadline/internal/setup"
	"github.com/leadline-bot/leadline/vcs"
)

func TestAPlanIsAppliedOnlyWithConsent(t *testing.T) {
	for name, c := range map[string]struct {
		console setup.Console
		applied bool
	}{
		"no terminal":  {setup.Console{}, false},
		"no answer":    {setup.Console{In: strings.NewReader("")}, false},
		"a bare enter": {setup.Console{In: strings.NewReader("\n")}, false},
		"no":           {setup.Console{In: strings.NewReader("n\n")}, false},
		"yes":          {setup.Console{In: strings.NewReader("Y\r\n")}, true},
		"the flag":     {setup.Console{Yes: true}, true},
	} {
		var out strings.Builder
		plan, applied := &vcs.Plan{Subject: "acme/fleet"}, false
		plan.Add("add the webhook", func(context.Context) error {
			applied, plan.Notes = true, append(plan.Notes, "It is number 7.")
			return nil
		})
		c.console.Out = &out
		err := c.console.Apply(t.Context(), plan)
		if applied != c.applied || (err == nil) != applied || strings.Contains(out.String(), "number 7") != applied ||
			!strings.Contains(out.String(), "will  add the webhook") {
			t.Errorf("%s: applied %v, error %v:\n%s", name, applied, err, &out)
		}
	}
}

func TestAnInterruptEndsTheQuestionAndAFailureThePlan(t *testing.T) {
	refusal, plan := errors.New("refused"), &vcs.Plan{}
	plan.Add("fail", func(context.Context) error { return refusal })
	plan.Add("go on", func(context.Context) error { panic("went on") })
	if err := (setup.Console{Out: io.Discard, Yes: true}).Apply(t.Context(), plan); !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	silent, keyboard := io.Pipe()
	t.Cleanup(func() { _ = keyboard.Close() })
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := (setup.Console{In: silent, Out: io.Discard}).Apply(ctx, plan); err == nil || errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
}
