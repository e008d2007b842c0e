package applicationset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// unknownPart stands, in a path, for a part that only the cluster knows.
const unknownPart = "\x00"

// wanted lists what the Applications of a generator that cannot run would read, from the parameters that git shows.
func (e *evaluation) wanted(g generator) []unit.Wanted {
	template, err := e.templateFor(g)
	if err != nil {
		return nil
	}
	sources, sets := sourcesOf(template), e.knownParams(g)
	if g.PullRequest != nil || g.SCMProvider != nil {
		// Only a source that is the same for every repository and branch can be this one.
		sets = []map[string]string{{}}
		sources = slices.DeleteFunc(sources, func(source object.Node) bool {
			return isTemplate(source.Get("repoURL").Str() + source.Get("targetRevision").Str())
		})
	}
	var all []unit.Wanted
	seen := map[string]bool{}
	for _, set := range sets {
		for _, one := range wantedBy(sources, set) {
			if key := fmt.Sprint(one); !seen[key] {
				seen[key] = true
				all = append(all, one)
			}
		}
	}
	return all
}

// knownParams gives parameter sets that leave out all that is not in git.
func (e *evaluation) knownParams(g generator) []map[string]string {
	switch {
	case g.PullRequest != nil, g.SCMProvider != nil:
		// They deploy other branches and other repositories.
		return nil
	case g.Clusters != nil:
		return []map[string]string{flatten(params{"values": g.Clusters.Values})}
	case g.Matrix != nil && len(g.Matrix.Generators) == 2:
		return e.crossed(e.knownParams(g.Matrix.Generators[0]), e.knownParams(g.Matrix.Generators[1]))
	case g.Merge != nil && len(g.Merge.Generators) > 0:
		base := e.knownParams(g.Merge.Generators[0])
		all := slices.Clone(base)
		for _, override := range g.Merge.Generators[1:] {
			all = append(all, e.crossed(base, e.knownParams(override))...)
		}
		return all
	}
	sets, err := e.allParams(g)
	if err != nil {
		return []map[string]string{{}}
	}
	known := make([]map[string]string, len(sets))
	for i, set := range sets {
		known[i] = flatten(set)
	}
	return known
}

func (e *evaluation) crossed(rows, columns []map[string]string) (sets []map[string]string) {
	if len(rows)*len(columns) > e.limit {
		return []map[string]string{{}}
	}
	for _, row := range rows {
		for _, column := range columns {
			set := maps.Clone(row)
			maps.Copy(set, column)
			sets = append(sets, set)
		}
	}
	return sets
}

// fillKnown fills in the parameters that are known, and marks every other action as unknown.
func fillKnown(text string, set map[string]string) string {
	return plainTag.ReplaceAllStringFunc(text, func(tag string) string {
		if value, known := set[strings.TrimLeft(strings.Trim(tag, "{}- "), ".")]; known {
			return plainTag.ReplaceAllString(value, unknownPart)
		}
		return unknownPart
	})
}

// wantedBy lists the folders and values files that a template's sources name, for one set of parameters.
func wantedBy(sources []object.Node, set map[string]string) (all []unit.Wanted) {
	for _, one := range pathsOf(sources, func(text string) string { return fillKnown(text, set) }) {
		wanted := unit.Wanted{
			Parts: strings.Split(one.name, unknownPart), Field: one.field,
			Values: one.values, Optional: one.optional, Literal: one.literal,
		}
		if !strings.Contains(one.url, unknownPart) {
			wanted.URL = one.url
		}
		if hasKnownName(strings.Join(wanted.Parts, "")) {
			all = append(all, wanted)
		}
	}
	return all
}
