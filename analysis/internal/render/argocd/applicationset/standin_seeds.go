package applicationset

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file reads stand-ins off the ApplicationSet itself: its selectors, its merges and its conditions.

// seeds lists the stand-ins that the text of a generator and of its template show.
func (m *standInMaker) seeds(g generator) []standIn {
	var compared []standIn
	for _, action := range m.actions {
		for _, match := range comparedLabel.FindAllStringSubmatch(action, -1) {
			compared = append(compared, knowing(labelPrefix+match[1], match[2]))
		}
	}
	return withVariants(m.seedsOf(g), compared)
}

// seedsOf leaves the faults of a generator to the run that makes its Applications.
func (m *standInMaker) seedsOf(g generator) []standIn {
	seeds := []standIn{{}}
	switch {
	case g.Clusters != nil:
		seeds = m.satisfying(g.Clusters.Selector, labelPrefix)
	case g.Matrix != nil && len(g.Matrix.Generators) == 2:
		seeds = m.seedsOfMatrix(g.Matrix.Generators[0], g.Matrix.Generators[1])
	case g.Merge != nil && len(g.Merge.Generators) > 0:
		seeds = m.seedsOfMerge(g.Merge)
	}
	if g.Selector.empty() {
		return seeds
	}
	return withVariants(seeds, m.satisfying(g.Selector, ""))
}

func (m *standInMaker) seedsOfMatrix(first, second generator) []standIn {
	if first.asksForClusters() {
		return m.seedsOf(first)
	}
	rows, _ := m.params(first)
	var seeds []standIn
	seen := map[string]bool{}
	for _, row := range rows {
		filled, err := m.filledGenerator(second, row)
		if err != nil {
			continue
		}
		for _, seed := range m.seedsOf(filled) {
			if !seen[seed.key()] {
				seen[seed.key()], seeds = true, append(seeds, seed)
			}
		}
	}
	if len(seeds) == 0 {
		return []standIn{{}}
	}
	return seeds
}

// seedsOfMerge gives a stand-in that nothing overrides, and one for each override.
func (m *standInMaker) seedsOfMerge(merge *combination) []standIn {
	base, variants := []standIn{{}}, []standIn(nil)
	for i, g := range merge.Generators {
		switch {
		case !g.asksForClusters():
			variants = append(variants, m.namedBy(g, merge.MergeKeys)...)
		case i == 0:
			base = m.seedsOf(g)
		default:
			for _, variant := range m.seedsOf(g) {
				if len(variant.words) == 0 {
					variant.words = variant.names()[:1]
				}
				variants = append(variants, variant)
			}
		}
	}
	return withVariants(base, variants)
}

// namedBy lists the clusters that a generator's parameter sets would be merged with.
func (m *standInMaker) namedBy(g generator, mergeKeys []string) (named []standIn) {
	sets, _ := m.params(g)
	for _, set := range sets {
		one, flat := standIn{listed: true}, flatten(set)
		for _, key := range mergeKeys {
			if value := flat[key]; value != "" && clusterKey(key) != "" {
				one, _ = one.with(knowing(clusterKey(key), value))
			}
		}
		if len(one.facts) > 0 {
			named = append(named, one)
		}
	}
	return named
}

// clusterKey is the fact of a cluster that a parameter shows, or "".
func clusterKey(parameter string) string {
	switch {
	case parameter == "nameNormalized":
		return nameKey
	case parameter == nameKey, parameter == serverKey,
		strings.HasPrefix(parameter, labelPrefix), strings.HasPrefix(parameter, annotationPrefix):
		return parameter
	}
	return ""
}

// satisfying gives stand-ins that a selector takes: one, and one more for each further value that the template
// could tell apart. With prefix, the selector's keys are parameters.
func (m *standInMaker) satisfying(s selector, prefix string) []standIn {
	common := standIn{facts: map[string]string{}, has: map[string]bool{}}
	for key, value := range s.MatchLabels {
		if key = clusterKey(prefix + key); key != "" {
			common.facts[key] = value
		}
	}
	var choices [][]standIn
	for _, expression := range s.MatchExpressions {
		key, values := clusterKey(prefix+expression.Key), expression.Values
		switch operator := expression.Operator; {
		case key == "", operator == metav1.LabelSelectorOpNotIn:
		case operator != metav1.LabelSelectorOpIn:
			common.has[key] = operator == metav1.LabelSelectorOpExists
		case len(values) == 1:
			common.facts[key] = values[0]
		case len(values) > 1:
			if prefix != "" && !slices.Contains(m.asked, key) {
				values = values[:1]
			}
			var choice []standIn
			for _, value := range values {
				choice = append(choice, knowing(key, value))
			}
			choices = append(choices, choice)
		}
	}
	// Each choice varies alone, with the others at their first value, so that their number stays linear.
	pick := func(varied, value int) standIn {
		picked := common
		for i, choice := range choices {
			if i == varied {
				picked, _ = picked.with(choice[value])
			} else {
				picked, _ = picked.with(choice[0])
			}
		}
		return picked
	}
	seeds := []standIn{pick(-1, 0)}
	for i, choice := range choices {
		for value := 1; value < len(choice); value++ {
			seeds = append(seeds, pick(i, value))
		}
	}
	return seeds
}

// withVariants adds each variant, laid over the first stand-in that it fits.
func withVariants(base, variants []standIn) []standIn {
	all := slices.Clone(base)
	for _, variant := range variants {
		for _, s := range base {
			if joined, fits := s.with(variant); fits {
				all = append(all, joined)
				break
			}
		}
	}
	return all
}
