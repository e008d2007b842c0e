package applicationset

import "encoding/json"

// definition is what we read of an ApplicationSet's spec.
type definition struct {
	GoTemplate        bool           `json:"goTemplate"`
	GoTemplateOptions []string       `json:"goTemplateOptions"`
	Generators        []generator    `json:"generators"`
	Template          map[string]any `json:"template"`
	TemplatePatch     string         `json:"templatePatch"`
	SyncPolicy        struct {
		PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion"`
	} `json:"syncPolicy"`
}

// generator is an item of spec.generators. Only one of its kinds is set.
type generator struct {
	List     *listGenerator    `json:"list,omitempty"`
	Clusters *clusterGenerator `json:"clusters,omitempty"`
	Git      *gitGenerator     `json:"git,omitempty"`
	Matrix   *combination      `json:"matrix,omitempty"`
	Merge    *combination      `json:"merge,omitempty"`

	ClusterDecisionResource *decisionGenerator `json:"clusterDecisionResource,omitempty"`

	// These ask a live service. Their settings can hold tokens, and are not kept.
	SCMProvider *struct{} `json:"scmProvider,omitempty"`
	PullRequest *struct{} `json:"pullRequest,omitempty"`
	Plugin      *struct{} `json:"plugin,omitempty"`

	Selector selector `json:"selector"`
}

// overrides is a generator's own template, which wins over the ApplicationSet's.
type overrides struct {
	Template json.RawMessage `json:"template,omitempty"`
}

type listGenerator struct {
	overrides
	Elements     []json.RawMessage `json:"elements"`
	ElementsYAML string            `json:"elementsYaml"`
}

type clusterGenerator struct {
	overrides
	Selector selector          `json:"selector"`
	Values   map[string]string `json:"values"`
	FlatList bool              `json:"flatList"`
}

type decisionGenerator struct {
	overrides
	Values map[string]string `json:"values"`
}

type gitGenerator struct {
	overrides
	RepoURL         string            `json:"repoURL"`
	Revision        string            `json:"revision"`
	Directories     []pattern         `json:"directories"`
	Files           []pattern         `json:"files"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`
}

type pattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

// combination is a matrix or a merge.
type combination struct {
	overrides
	Generators []generator `json:"generators"`
	MergeKeys  []string    `json:"mergeKeys"`
}

func (g generator) template() json.RawMessage {
	switch {
	case g.List != nil:
		return g.List.Template
	case g.Clusters != nil:
		return g.Clusters.Template
	case g.ClusterDecisionResource != nil:
		return g.ClusterDecisionResource.Template
	case g.Git != nil:
		return g.Git.Template
	case g.Matrix != nil:
		return g.Matrix.Template
	case g.Merge != nil:
		return g.Merge.Template
	}
	return nil
}

// withNested lists each generator, followed by those inside it.
func withNested(generators []generator) (all []generator) {
	for _, g := range generators {
		all = append(all, g)
		for _, nested := range []*combination{g.Matrix, g.Merge} {
			if nested != nil {
				all = append(all, withNested(nested.Generators)...)
			}
		}
	}
	return all
}
