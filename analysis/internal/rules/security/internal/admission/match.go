package admission

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Match is yes, no or unknown.
type Match struct {
	no bool
	// unknown is the reason, if there is no answer.
	unknown string
}

// The two answers.
var Yes, No = Match{}, Match{no: true}

// If is Yes or No.
func If(holds bool) Match { return Match{no: !holds} }

// Unknown is the lack of an answer, for a reason.
func Unknown(reason string) Match { return Match{unknown: reason} }

// And is No if either is, whether or not the other is known.
func (m Match) And(other Match) Match {
	if m.no || other.no {
		return No
	}
	return Match{unknown: cmp.Or(m.unknown, other.unknown)}
}

// Or is Yes if either is.
func (m Match) Or(other Match) Match { return m.Not().And(other.Not()).Not() }

// Not leaves an unknown answer unknown.
func (m Match) Not() Match {
	if m.unknown != "" {
		return m
	}
	return If(m.no)
}

// Then gives the verdict of a check that applies on a match. A request that passes needs no answer.
func (m Match) Then(check func() Verdict) Verdict {
	if m.no {
		return Verdict{}
	}
	verdict := check()
	if m.unknown != "" && len(verdict.Refusals) > 0 {
		return Verdict{NotRun: append(verdict.NotRun, m.unknown)}
	}
	return verdict
}

// Any reports whether a test holds for some item.
func Any[T any](items []T, test func(T) Match) Match {
	match := No
	for _, item := range items {
		if match = match.Or(test(item)); match == Yes {
			break
		}
	}
	return match
}

// All reports whether a test holds for each item.
func All[T any](items []T, test func(T) Match) Match {
	return Any(items, func(item T) Match { return test(item).Not() }).Not()
}

// Selects reports whether labels meet a selector. A missing selector takes all.
func Selects(selector *metav1.LabelSelector, set map[string]string) Match {
	if selector == nil {
		return Yes
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return No
	}
	requirements, _ := parsed.Requirements()
	return All(requirements, func(requirement labels.Requirement) Match {
		if object.HasPlaceholder(set[requirement.Key()]) {
			return Unknown(DependsOnValue)
		}
		return If(requirement.Matches(labels.Set(set)))
	})
}
