package rules

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
)

func soundRule(id string, yieldsTo ...string) *Rule {
	return &Rule{
		ID: id, Severity: model.Warning, Summary: "s", Why: "w", Remedy: "r", Example: "e",
		YieldsTo: yieldsTo, Check: func(*Pass) {},
	}
}

func TestValidate(t *testing.T) {
	unexplained := soundRule("a")
	unexplained.Why = ""
	for name, test := range map[string]struct {
		rules []*Rule
		want  string
	}{
		"two ways to one rule": {[]*Rule{soundRule("a", "b", "c"), soundRule("b", "c"), soundRule("c")}, ""},
		"an id twice":          {[]*Rule{soundRule("a"), soundRule("a")}, `"a" is used twice`},
		"the id of a family":   {[]*Rule{soundRule("family")}, `"family" is used twice`},
		"capitals":             {[]*Rule{soundRule("JobTTL")}, "lower-case"},
		"no explanation":       {[]*Rule{unexplained}, "a lacks"},
		"a mistyped YieldsTo":  {[]*Rule{soundRule("a", "bb"), soundRule("b")}, `a yields to "bb", which is no rule`},
		"yields to itself":     {[]*Rule{soundRule("a", "a")}, "a yields to a, which leads back"},
		"a circle": {
			[]*Rule{soundRule("a", "b"), soundRule("b", "c"), soundRule("c", "b", "a")},
			"a yields to b, which leads back",
		},
	} {
		err := Validate([]*Family{{Name: "family", Rules: test.rules}})
		if (err == nil) != (test.want == "") || (err != nil && !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

func TestSharedWorkIsDoneOnceForEachKey(t *testing.T) {
	var calls atomic.Int32
	length := &Shared[string, int]{Name: "length", Do: func(key string) int {
		calls.Add(1)
		return len(key)
	}}
	results := new(Results)
	var running sync.WaitGroup
	for range 8 {
		running.Go(func() {
			pass := &Pass{Context: t.Context(), Rule: &Rule{Requires: []Requirement{length}}, Results: results}
			if dev, prod := length.Get(pass, "dev"), length.Get(pass, "prod"); dev != 3 || prod != 4 {
				t.Errorf("got %d and %d", dev, prod)
			}
		})
	}
	running.Wait()
	if calls.Load() != 2 {
		t.Errorf("the work was done %d times for two keys", calls.Load())
	}
}

func TestSharedWorkMustBeDeclared(t *testing.T) {
	defer func() {
		if cause, _ := recover().(string); !strings.Contains(cause, "length under Requires") {
			t.Errorf("got %q", cause)
		}
	}()
	length := &Shared[string, int]{Name: "length", Do: func(key string) int { return len(key) }}
	length.Get(&Pass{Context: t.Context(), Rule: &Rule{}, Results: new(Results)}, "dev")
}
