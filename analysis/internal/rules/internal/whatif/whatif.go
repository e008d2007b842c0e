// Package whatif renders a Helm release again with other values, within a budget.
package whatif

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// maxRenders is how many trial renders one rule gets in one review.
const maxRenders = 150

// Lab holds one rule's budget, and what it has learnt of charts. It is for one goroutine.
type Lab struct {
	pass   *rules.Pass
	ruleID string
	// tried holds the results of the trials. One that was rendered before costs nothing.
	tried  map[*unit.Result]bool
	noted  bool
	charts map[*unit.Result]*helm.Description
}

// New makes the lab for one check of a rule.
func New(pass *rules.Pass, ruleID string) *Lab {
	return &Lab{pass: pass, ruleID: ruleID, tried: map[*unit.Result]bool{}, charts: map[*unit.Result]*helm.Description{}}
}

// Pair is a release at head, with the same release at base if that has it.
type Pair struct {
	Before, After *Release
}

// Reached lists the releases at head of the units that the change reaches.
func (l *Lab) Reached() []Pair {
	var pairs []Pair
	for _, sides := range l.pass.Units {
		before := l.Releases(l.pass.Base, sides.Before)
		for _, after := range l.Releases(l.pass.Head, sides.After) {
			pair := Pair{After: after}
			if i := slices.IndexFunc(before, func(r *Release) bool { return r.Name == after.Name }); i >= 0 {
				pair.Before = before[i]
			} else if len(before) == 1 && len(after.Unit.Releases) == 1 {
				pair.Before = before[0]
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// Releases lists the releases of a unit, which can be nil.
func (l *Lab) Releases(revision model.Revision, rendered *unit.Rendered) []*Release {
	if rendered == nil {
		return nil
	}
	var releases []*Release
	for i := range rendered.Releases {
		releases = append(releases, &Release{Release: &rendered.Releases[i], Unit: rendered, Revision: revision, lab: l})
	}
	return releases
}

func (l *Lab) render(r *Release, spec unit.Spec) *unit.Result {
	if len(l.tried) >= maxRenders {
		reason := fmt.Sprintf("The rule `%s` stopped after %d trial renders, and did not check the rest.", l.ruleID, maxRenders)
		if !l.noted {
			l.noted = true
			l.pass.Note(reason)
		}
		return unit.Stopped(unit.Skipped("%s", reason))
	}
	result := r.Revision.Render(r.Unit.Cluster, spec)
	l.tried[result] = true
	return result
}

func (l *Lab) describe(r *Release, question helm.Describe) *helm.Description {
	result := r.Revision.Render(r.Unit.Cluster, question)
	description, known := l.charts[result]
	if !known {
		description = helm.Described(result)
		l.charts[result] = description
	}
	return description
}
