package applicationset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// evaluation is one run of the generators of an ApplicationSet.
type evaluation struct {
	Spec
	syntax syntax
	open   func(unit.Source) (tree.FS, error)
	locate func(*gitGenerator) (repository, bool)
	limit  int
	notes  []string
	// standIn, if set, is the one cluster that Argo CD is taken to know.
	standIn *Cluster
	// patterns collects the paths of git generators that hold a stand-in's marker.
	patterns []namedPath
	// found holds the parameter sets of the git generators, which run again for each stand-in.
	found map[string][]params
}

func (e *evaluation) note(text string) {
	if !slices.Contains(e.notes, text) {
		e.notes = append(e.notes, text)
	}
}

// params returns the parameter sets of a generator that pass its selector.
func (e *evaluation) params(g generator) ([]params, error) {
	sets, err := e.allParams(g)
	if err != nil {
		return nil, err
	}
	if err := g.Selector.check(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(sets, func(set params) bool {
		return !g.Selector.empty() && !g.Selector.matches(flatten(set))
	}), nil
}

// allParams returns the parameter sets of a generator before its selector is applied.
func (e *evaluation) allParams(g generator) ([]params, error) {
	switch {
	case g.List != nil:
		return e.list(g.List)
	case g.Clusters != nil:
		return e.clusters(g.Clusters)
	case g.Git != nil:
		return e.git(g.Git)
	case g.Matrix != nil:
		return e.matrix(g.Matrix)
	case g.Merge != nil:
		return e.merge(g.Merge)
	case g.SCMProvider != nil:
		return nil, unit.Skipped("the scmProvider generator asks a forge for its repositories")
	case g.PullRequest != nil:
		return nil, unit.Skipped("the pullRequest generator asks a forge for its open pull requests")
	case g.ClusterDecisionResource != nil:
		return e.decided(g.ClusterDecisionResource)
	case g.Plugin != nil:
		return nil, unit.Skipped("the plugin generator calls a service in the cluster")
	}
	return nil, unit.Skipped("a generator is of no known kind")
}

func (e *evaluation) list(list *listGenerator) ([]params, error) {
	var sets []params
	for i, element := range list.Elements {
		var set params
		if err := json.Unmarshal(element, &set); err != nil {
			return nil, fmt.Errorf("element %d of the list generator is not a map", i+1)
		}
		if !e.Set.GoTemplate {
			var err error
			if set, err = textElement(set); err != nil {
				return nil, fmt.Errorf("element %d of the list generator: %w", i+1, err)
			}
		}
		sets = append(sets, set)
	}
	var more []params
	if err := yaml.Unmarshal([]byte(list.ElementsYAML), &more); err != nil {
		return nil, errors.New("elementsYaml of the list generator is not a list of maps")
	}
	return append(sets, more...), nil
}

// textElement reads an element for the plain syntax, which takes only text, and a map of text under "values".
func textElement(element params) (params, error) {
	set := params{}
	for key, value := range element {
		if values, isMap := value.(map[string]any); isMap && key == "values" {
			for name, value := range values {
				set["values."+name] = value
			}
		} else {
			set[key] = value
		}
	}
	for _, key := range sortedKeys(set) {
		if _, isText := set[key].(string); !isText {
			return nil, fmt.Errorf("%q must be a string unless goTemplate is set", key)
		}
	}
	return set, nil
}
