package locate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var (
	badTarget = reportWhen(func(_ fakeRevision, data object.Node) bool { return data.Get("target").Str() == "bad" })
	// switchedOn reports a field that the change does not touch, so that only a trial can find the cause.
	switchedOn = reportWhen(func(_ fakeRevision, data object.Node) bool { return data.Get("mode").Str() == "strict" })
	// switchedElsewhere does the same for a switch in another unit.
	switchedElsewhere = reportWhen(func(revision fakeRevision, _ object.Node) bool {
		return revision.data("switch.yaml").Get("mode").Str() == "strict"
	})
	unguarded = reportWhen(func(_ fakeRevision, data object.Node) bool { return !data.Get("guard").Exists() })
)

func TestAChangedFieldIsItsOwnCauseWithoutATrial(t *testing.T) {
	s := &scenario{
		base: files{"a.yaml": configMap("a", "other: one", "gap: x", "target: good")},
		head: files{"a.yaml": configMap("a", "other: two", "gap: x", "target: bad")},
		rule: badTarget, trials: 30,
	}
	expect(t, "the causes", causes(s.locate(t)), "head a.yaml:7-7")
	s.expectTrials(t, 0)
}

func TestTrialsFindTheCause(t *testing.T) {
	for name, test := range map[string]struct {
		before, after []string
		rule          fakeRule
		want          string
	}{
		"one of several hunks": {
			[]string{"target: x", "gap1: x", "a: one", "gap2: x", "mode: lax", "gap3: x", "b: one"},
			[]string{"target: x", "gap1: x", "a: two", "gap2: x", "mode: strict", "gap3: x", "b: two"},
			switchedOn, "head a.yaml:9-9",
		},
		"one line of a hunk": {
			[]string{"target: x", "gap: x", "a: one", "b: one", "mode: lax", "c: one"},
			[]string{"target: x", "gap: x", "a: two", "b: two", "mode: strict", "c: two"},
			switchedOn, "head a.yaml:9-9",
		},
		"a removed line, which is shown at base": {
			[]string{"target: x", "a: one", "gap: x", "guard: x"},
			[]string{"target: x", "a: two", "gap: x"},
			unguarded, "base a.yaml:8-8",
		},
		"a line that is commented out, which is shown at head": {
			[]string{"target: x", "a: one", "gap: x", "guard: x"},
			[]string{"target: x", "a: two", "gap: x", "# guard: x"},
			unguarded, "head a.yaml:8-8",
		},
		"a hunk after one whose undoing breaks the render": {
			[]string{"target: x", "gap1: x", "gap2: x", "mode: lax", "gap3: x"},
			[]string{"target: x", "gap1: x", "key: x", "gap2: x", "mode: strict", "gap3: x", "needs: key"},
			switchedOn, "head a.yaml:9-9",
		},
		"a hunk that cannot be undone alone, when no other is the cause": {
			[]string{"target: x", "gap1: x", "gap2: x"},
			[]string{"target: x", "gap1: x", "mode: strict", "gap2: x", "needs: mode"},
			switchedOn, "head a.yaml:7-7",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := &scenario{
				base: files{"a.yaml": configMap("a", test.before...)},
				head: files{"a.yaml": configMap("a", test.after...)},
				rule: test.rule, trials: 30,
			}
			located := s.locate(t)
			expect(t, "the causes", causes(located), test.want)
			expect(t, "the notes", located.Notes())
		})
	}
}

// manyFiles changes 64 files and then a switch, which harms the named objects. Those do not change.
func manyFiles(trials int, harmed ...string) *scenario {
	s := &scenario{
		base: files{"switch.yaml": configMap("switch", "mode: lax")},
		head: files{"switch.yaml": configMap("switch", "mode: strict")},
		rule: switchedElsewhere, trials: trials,
	}
	for i := range 64 {
		name := fmt.Sprintf("other%02d.yaml", i)
		s.base[name], s.head[name] = configMap("other", "a: one"), configMap("other", "a: two")
	}
	for _, name := range harmed {
		s.base[name+".yaml"], s.head[name+".yaml"] = configMap(name, "target: x"), configMap(name, "target: x")
	}
	return s
}

func TestBisectingTakesFewTrials(t *testing.T) {
	s := manyFiles(300, "a")
	expect(t, "the causes", causes(s.locate(t)), "head switch.yaml:5-5")
	// The steps double until they pass the middle, and then halve.
	if most := 2 * 6; s.ran > most {
		t.Errorf("%d trials ran for 65 files, want at most %d", s.ran, most)
	}
}

func TestOneMoreTrialSettlesTheOtherProblemsOfACause(t *testing.T) {
	one, three := manyFiles(300, "a"), manyFiles(300, "a", "b", "c")
	one.locate(t)
	expect(t, "the causes", causes(three.locate(t)), slices.Repeat([]string{"head switch.yaml:5-5"}, 3)...)
	three.expectTrials(t, one.ran+1)
}

func TestWhenTheTrialsRunOutAProblemIsShownAtItsField(t *testing.T) {
	s := manyFiles(6, "a")
	located := s.locate(t)
	expect(t, "the causes", causes(located), "head a.yaml:5-5")
	expect(t, "the notes", located.Notes(), "The search for causes was cut short. Problems shown where their field "+
		"is written, which may not be the line that caused them: 1.")
	// A third of the trials is kept for fixes.
	s.expectTrials(t, 4)
}

func TestTrialsStopWhenHalfOfTheTimeIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		trials := newTrialRunner(ctx, Review{Trials: 10}, nil, nil)
		time.Sleep(29 * time.Second)
		early := trials.canRun(0)
		time.Sleep(2 * time.Second)
		expect(t, "the answers after 29 and 31 seconds", []bool{early, trials.canRun(0)}, true, false)
	})
}

func TestATrialOnALargeUnitCostsMore(t *testing.T) {
	revision := newFakeRevision(files{
		"small.yaml": configMap("small", "a: b"),
		"large.yaml": configMap("large", "a: "+strings.Repeat("x", 2*bytesPerTrial)),
	}.tree())
	trials := trialRunner{revisions: &revisions{base: revision, head: revision}}
	costs := []int{trials.cost([]string{"small.yaml"}), trials.cost([]string{"small.yaml", "large.yaml"})}
	expect(t, "the costs", costs, 1, 3)
}

func TestAProblemInAUnitThatDidNotRenderAtBase(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		rule          fakeRule
		wantNew       bool
	}{
		"is new if the change wrote its field": {"target: good", "target: bad", badTarget, true},
		"is new if it goes with a hunk": {
			"target: x\n  mode: lax", "target: x\n  mode: strict", switchedOn, true,
		},
		"may be old if only the repair shows it": {"target: bad", "target: bad", badTarget, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := &scenario{
				base: files{"a.yaml": configMap("a", test.before, "needs: key")},
				head: files{"a.yaml": configMap("a", test.after, "needs: key", "key: x")},
				rule: test.rule, trials: 30, mayBeOld: true,
			}
			located := s.locate(t)
			if isNew := !located.Problems[0].MayBeOld; isNew != test.wantNew {
				t.Fatalf("proved new: %t, want %t", isNew, test.wantNew)
			}
			if shown := len(located.Findings(false)) > 0; shown != test.wantNew {
				t.Errorf("shown as a finding: %t, want %t", shown, test.wantNew)
			}
		})
	}
}

func TestAProblemWithTheChangeToAFileIsAtItsFirstHunk(t *testing.T) {
	s := &scenario{
		base: files{"a.yaml": configMap("a", "gap1: x", "a: one", "gap2: x", "b: one")},
		head: files{"a.yaml": configMap("a", "gap1: x", "a: two", "gap2: x", "b: two")},
		rule: func(fakeRevision, object.Node) []model.Problem {
			return []model.Problem{{At: model.Subject{File: "a.yaml"}, OnChange: true}}
		},
		trials: 30,
	}
	expect(t, "the causes", causes(s.locate(t)), "head a.yaml:6-6")
	s.expectTrials(t, 0)
}
