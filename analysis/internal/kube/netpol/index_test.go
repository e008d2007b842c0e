package netpol

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
)

// Both indexes must find each pair that trying all of them finds, also where git does not show a part.
func TestIndexesMissNoPair(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	one := func(of ...string) string { return of[random.IntN(len(of))] }
	namespace := func() string { return one("a", "b", "", "${NAMESPACE}") }
	key := func() string { return one("app", "app", "tier", "tier", "team", "${KEY}") }
	value := func() string { return one("x", "y", "z", "${VALUE}") }
	labels := LabelsFrom(func() selector.Namespaces { return nil })
	var pods []selector.Pod
	var policies []*Policy
	for range 100 {
		own := selector.Labels{key(): value(), key(): value()}
		pods = append(pods, selector.Pod{Namespace: namespace(), Labels: own})
		g := Group{Namespace: namespace()}
		if random.IntN(3) == 0 {
			named := selector.Requirement{Key: selector.NameLabel, Operator: "In", Values: []string{one("a", "${B}")}}
			g = Group{Spread: true, Namespaces: selector.Requirements{named}[:random.IntN(2)]}
		}
		for range random.IntN(3) {
			g.Pods = append(g.Pods, selector.Requirement{
				Key: key(), Operator: one("In", "In", "NotIn", "Exists"),
				Values: []string{value(), value()}[random.IntN(2):],
			})
		}
		policies = append(policies, &Policy{Subjects: g})
	}
	byLabel, bySelector := selector.IndexOf(pods), indexOf(policies)
	for i, p := range policies {
		members := p.Subjects.Among(byLabel, labels, selector.Maybe)
		for j, pod := range pods {
			has := p.Subjects.Has(pod, labels) != selector.No
			if has != slices.Contains(members, j) || (has && !slices.Contains(bySelector.candidates(pod), i)) {
				t.Fatalf("an index is wrong about %s and %v", p.Subjects, pod)
			}
		}
	}
}
