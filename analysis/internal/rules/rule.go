// Package rules says what a rule is, what it sees and what it reports.
// The rules themselves are in a folder per family, a file per rule.
package rules

import (
	"cmp"
	"iter"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/config"
)

// Rule is one check, with its explanation.
type Rule struct {
	ID string
	// Family is the name of the family, and is set by Family.Add.
	Family string
	// FormerFamily is the family in which the rule was released, if it has moved since.
	FormerFamily string
	// Severity is that of a problem that names none.
	Severity model.Severity
	// Summary is one sentence. Why and Remedy are short Markdown.
	Summary, Why, Remedy string
	// Example is a small change on which the rule fires; a test runs it. It is a txtar archive whose lines
	// start with " ", with "-" if only base has them, or with "+" if only head has them.
	Example string
	// Fixes is set when the rule offers fixes.
	Fixes bool
	// OptIn rules are off unless the configuration turns them on.
	OptIn bool
	// Transition is set for a rule about the step from base to head. Any other rule is about head's state:
	// it is run again with base and head swapped, and what it finds both times is not reported.
	Transition bool
	// Standing is set for a Transition rule that also finds faults in a revision as it stands, for an audit.
	Standing bool
	// OnlyWhenNew is set for a rule about a state that is no fault, and so is told only when a change brings it.
	OnlyWhenNew bool
	// Alone is set for a rule that also holds for an object read from its file, when its unit does not render.
	Alone bool
	// SinceBase is set for a rule that needs to know what the merge base had, also when the target has moved on.
	SinceBase bool
	// YieldsTo lists rules that say it better. A problem is hidden when one of those reports
	// the same lines, and blocks at least as much.
	YieldsTo []string
	// Requires lists the shared work whose results Check gets.
	Requires []Requirement
	// Check must be deterministic and must not change what it sees.
	Check func(*Pass)
}

// Level is what a configuration sets for the rule, or "". Its word on a former family still holds.
func (r *Rule) Level(repo config.Repo) config.Level {
	if r.FormerFamily != "" && repo.Rules[r.Family] == "" {
		return repo.RuleLevel(r.ID, r.FormerFamily)
	}
	return repo.RuleLevel(r.ID, r.Family)
}

// InAudit reports whether an audit runs the rule.
func (r *Rule) InAudit() bool { return r.Standing || (!r.Transition && !r.OnlyWhenNew) }

// Family is a group of rules that the configuration can name as one.
type Family struct {
	Name  string
	Rules []*Rule
}

// Add makes a rule one of the family, which keeps its rules in order of id.
func (f *Family) Add(rule *Rule) *Rule {
	rule.Family, f.Rules = f.Name, append(f.Rules, rule)
	slices.SortFunc(f.Rules, func(a, b *Rule) int { return cmp.Compare(a.ID, b.ID) })
	return rule
}

// Each yields the rules, family by family.
func Each(families []*Family) iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		for _, family := range families {
			for _, rule := range family.Rules {
				if !yield(rule) {
					return
				}
			}
		}
	}
}

// Names lists the families and their rules' ids.
func Names(families []*Family) []string {
	var names []string
	for _, family := range families {
		names = append(names, family.Name)
		for _, rule := range family.Rules {
			names = append(names, rule.ID)
		}
	}
	return names
}
