package whatif

import (
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// fakeRevision has one chart. It counts the trial renders, and gives each a result of its own.
type fakeRevision struct {
	model.Revision
	described *unit.Result
	unit      *unit.Rendered
	trials    int
}

func newFakeRevision() *fakeRevision {
	release := unit.Release{Chart: "shop", Layers: []unit.Layer{{Values: []byte(`{"service":{"port":80}}`)}}}
	return &fakeRevision{
		described: &unit.Result{Data: []byte(`{"Defaults":{"service":{"type":"ClusterIP","port":8080}}}`)},
		unit:      &unit.Rendered{Unit: &unit.Unit{}, Result: &unit.Result{Releases: []unit.Release{release}}},
	}
}

func (f *fakeRevision) Render(_ string, spec unit.Spec) *unit.Result {
	if _, describes := spec.(helm.Describe); describes {
		return f.described
	}
	f.trials++
	return &unit.Result{}
}

// releaseFor returns the revision's release as a rule gets it.
func (f *fakeRevision) releaseFor(t *testing.T, ruleID string, results *rules.Results, note func(string)) *Release {
	rule := &rules.Rule{ID: ruleID, Requires: []rules.Requirement{Charts, Values}}
	pass := &rules.Pass{Context: t.Context(), Rule: rule, Results: results, Note: note}
	return New(pass).Releases(f, f.unit)[0]
}

func TestRulesShareAChartAndLeaveItUnchanged(t *testing.T) {
	revision, results := newFakeRevision(), new(rules.Results)
	one, other := revision.releaseFor(t, "one", results, nil), revision.releaseFor(t, "other", results, nil)

	one.Render(Setting{Key: object.Keys("service", "type"), Value: "NodePort"})
	one.RenderWithout(object.Keys("service", "port"))

	if one.Describe() != other.Describe() {
		t.Error("each rule decoded the chart's description for itself")
	}
	if got, want := string(other.Values().JSON()), `{"service":{"port":80,"type":"ClusterIP"}}`; got != want {
		t.Errorf("the values are %s, want %s", got, want)
	}
	if got, want := string(other.Defaults().JSON()), `{"service":{"port":8080,"type":"ClusterIP"}}`; got != want {
		t.Errorf("the defaults are %s, want %s", got, want)
	}
}

func TestEachRuleHasItsOwnBudget(t *testing.T) {
	revision, results := newFakeRevision(), new(rules.Results)
	var notes []string
	for _, id := range []string{"one", "other"} {
		release := revision.releaseFor(t, id, results, func(note string) { notes = append(notes, note) })
		for range maxRenders + 2 {
			release.Render()
		}
	}
	if revision.trials != 2*maxRenders {
		t.Errorf("two rules made %d trial renders, want %d", revision.trials, 2*maxRenders)
	}
	want := []string{
		"The rule `one` stopped after 150 trial renders, and did not check the rest.",
		"The rule `other` stopped after 150 trial renders, and did not check the rest.",
	}
	if !slices.Equal(notes, want) {
		t.Errorf("the notes are %q, want %q", notes, want)
	}
}
