package rules

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/config/memo"
)

// Shared is work whose result several rules use, such as reading a cluster's network policies. A rule lists it
// under Requires. It is done once for each key, and only when a rule asks, since it can render whole clusters.
type Shared[K comparable, V any] struct {
	Name string
	// Do must depend on the key alone. Rules run side by side, so nothing may change its result afterwards.
	Do func(K) V
}

// Requirement is a *Shared of any type.
type Requirement interface{ name() string }

func (s *Shared[K, V]) name() string { return s.Name }

// Get returns the result for a key. It panics if the rule has not declared the work, which fails the rule's tests.
func (s *Shared[K, V]) Get(pass *Pass, key K) V {
	if !slices.Contains(pass.Rule.Requires, Requirement(s)) {
		panic(fmt.Sprintf("the rule does not list %s under Requires", s.Name))
	}
	result, err := pass.Results.done.Get(pass.Context, resultKey{s, key}, func() (any, error) { return s.Do(key), nil })
	if err != nil {
		// The review was cancelled while another rule did the work. This rule still needs a value to finish.
		return s.Do(key)
	}
	return result.(V)
}

// Results keeps what shared work gave during one run of the rules. The zero value is ready.
type Results struct{ done memo.Map[resultKey, any] }

type resultKey struct {
	work Requirement
	key  any
}
