package locate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/report"
)

// files maps paths to their text.
type files map[string]string

func (f files) tree() *tree.Tree {
	contents := map[string][]byte{}
	for name, text := range f {
		contents[name] = []byte(text)
	}
	return tree.FromMap(contents)
}

// configMap has the given lines as its data, from line 5 on.
func configMap(name string, data ...string) string {
	const form = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n  %s\n"
	return fmt.Sprintf(form, name, strings.Join(data, "\n  "))
}

// fakeRevision makes a unit of each file, whose id is its path.
// A unit fails if its data has a key "needs" that names a key which it lacks.
type fakeRevision struct {
	model.Revision
	files *tree.Tree
	units map[string]*unit.Rendered
}

func newFakeRevision(files *tree.Tree) fakeRevision {
	r := fakeRevision{files: files, units: map[string]*unit.Rendered{}}
	for _, name := range files.Paths() {
		result := &unit.Result{Reads: []unit.Read{{Op: unit.ReadFile, Path: name}}}
		objects, err := object.Decode(files.Content(name), object.Origin{Path: name})
		if err != nil {
			result.Stop = unit.Failed("%v", err)
		}
		for _, o := range objects {
			if needed := o.Get("data", "needs").Str(); needed != "" && !o.Get("data", needed).Exists() {
				result.Objects, result.Stop = nil, unit.Failed("%s is missing", needed)
				break
			}
			result.Objects = append(result.Objects, o.Placed(name, "prod", "default"))
		}
		r.units[name] = &unit.Rendered{Unit: &unit.Unit{ID: name, Path: name}, Result: result}
	}
	return r
}

func (r fakeRevision) Tree() *tree.Tree              { return r.files }
func (r fakeRevision) Unit(id string) *unit.Rendered { return r.units[id] }

// data returns the data of a unit's first object, which is empty if there is none.
func (r fakeRevision) data(id string) object.Node {
	if u := r.units[id]; u != nil && len(u.Objects) > 0 {
		return u.Objects[0].Get("data")
	}
	return object.Node{}
}

// fakeRule reports the problems in the data of one object.
type fakeRule func(revision fakeRevision, data object.Node) []model.Problem

// reportWhen is a rule that reports the key "target" of each object for which a condition holds.
func reportWhen(condition func(revision fakeRevision, data object.Node) bool) fakeRule {
	return func(revision fakeRevision, data object.Node) []model.Problem {
		if !data.Get("target").Exists() || !condition(revision, data) {
			return nil
		}
		return []model.Problem{{Message: "It is wrong.", At: model.Field(data.Get("target"))}}
	}
}

// scenario is a change with one rule. It takes every problem of head for new.
type scenario struct {
	base, head files
	rule       fakeRule
	// trials is the budget, and ran counts the trials that were run.
	trials, ran int
	// mayBeOld marks the problems of head as possibly old.
	mayBeOld bool
}

func (s *scenario) check(revision fakeRevision) (found []model.Found) {
	for _, id := range slices.Sorted(maps.Keys(revision.units)) {
		for _, o := range revision.units[id].Objects {
			for _, problem := range s.rule(revision, o.Get("data")) {
				f := model.Found{Problem: problem, Rule: "fake", Cluster: "prod", MayBeOld: s.mayBeOld}
				if f.Severity == "" {
					f.Severity = model.Error
				}
				f.Identify()
				found = append(found, f)
			}
		}
	}
	return found
}

func (s *scenario) detect(_ context.Context, head *tree.Tree, _, _ []string) ([]model.Found, model.Revision, error) {
	s.ran++
	revision := newFakeRevision(head)
	return s.check(revision), revision, nil
}

func (s *scenario) locate(t *testing.T) *Located {
	t.Helper()
	base, head := newFakeRevision(s.base.tree()), newFakeRevision(s.head.tree())
	found := s.check(head)
	if len(found) == 0 {
		t.Fatal("the fixture's rule finds nothing at head")
	}
	review := Review{Base: base, Head: head, Files: tree.Changed(base.files, head.files), Detect: s.detect}
	review.Trials = s.trials
	return Causes(t.Context(), review, found)
}

// causes describes the cause of each problem, in order, as "SIDE FILE:FIRST-LAST".
func causes(located *Located) (described []string) {
	for _, p := range located.Problems {
		at := p.Cause
		described = append(described, fmt.Sprintf("%s %s:%d-%d", at.Side, at.Path, at.First, at.Last))
	}
	slices.Sort(described)
	return described
}

// fixes describes the fix of each finding as the text that it writes.
func fixes(findings []report.Finding) (described []string) {
	for _, f := range findings {
		if f.Fix == nil {
			described = append(described, "none")
		} else {
			described = append(described, strings.TrimSpace(f.Fix.Edits[0].Text))
		}
	}
	return described
}

func expect[T any](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s differ (-want +got):\n%s", what, difference)
	}
}

func (s *scenario) expectTrials(t *testing.T, want int) {
	t.Helper()
	if s.ran != want {
		t.Errorf("%d trials ran, want %d", s.ran, want)
	}
}
