package applicationset

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// The name and address of the cluster that Argo CD runs in.
const (
	LocalName   = "in-cluster"
	LocalServer = "https://kubernetes.default.svc"
)

// Cluster is a cluster that is registered with Argo CD.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
}

func (e *evaluation) clusters(g *clusterGenerator) ([]params, error) {
	if err := g.Selector.check(); err != nil {
		return nil, err
	}
	known := e.Clusters
	if e.standIn != nil {
		known = []Cluster{*e.standIn}
	} else if len(known) == 0 {
		e.note("The clusters generator sees only Argo CD's own cluster. If there are others, " +
			"list them under `clusters` in " + config.RepoFile + ", with their `server` and `labels`.")
	}
	var sets []params
	for _, cluster := range known {
		if g.Selector.matches(cluster.Labels) {
			sets = append(sets, e.clusterParams(cluster))
		}
	}
	isLocal := func(c Cluster) bool { return c.Server == LocalServer }
	if g.Selector.empty() && e.standIn == nil && !slices.ContainsFunc(known, isLocal) {
		sets = append(sets, params{
			"name": LocalName, "nameNormalized": LocalName, "server": LocalServer, "project": "",
		})
	}
	if err := e.addValues(sets, g.Values); err != nil {
		return nil, e.skipIfClustersUnknown(err)
	}
	if g.FlatList {
		return []params{{"clusters": sets}}, nil
	}
	return sets, nil
}

func (e *evaluation) clusterParams(cluster Cluster) params {
	set := params{
		"name": cluster.Name, "nameNormalized": normalize(cluster.Name),
		"server": cluster.Server, "project": cluster.Project,
	}
	metadata, prefix := set, "metadata."
	if e.Set.GoTemplate {
		metadata, prefix = params{}, ""
		set["metadata"] = metadata
	}
	e.addMap(metadata, prefix+"labels", maps.Clone(cluster.Labels))
	e.addMap(metadata, prefix+"annotations", maps.Clone(cluster.Annotations))
	return set
}

// decided gives the parameters of a clusterDecisionResource generator. Only a stand-in can be known to be chosen.
func (e *evaluation) decided(g *decisionGenerator) ([]params, error) {
	if e.standIn == nil {
		return nil, unit.Skipped("the clusterDecisionResource generator reads the status of an object in the cluster")
	}
	set := params{"name": e.standIn.Name, "clusterName": e.standIn.Name, "server": e.standIn.Server}
	e.addMap(set, "values", maps.Clone(g.Values))
	return []params{set}, nil
}

// skipIfClustersUnknown turns a template's error into a skip when git holds no cluster's Secret,
// since the template may need the labels on one. No label mends a template that does not parse.
func (e *evaluation) skipIfClustersUnknown(err error) error {
	if e.guessesClusters(e.Set.Generators...) && !slices.ContainsFunc(e.Set.templates(), e.syntax.malformed) {
		return unit.Skipped("the template needs more of its clusters than the repository tells (%v)", err).
			WithRemedy(unit.ListClusters)
	}
	return err
}

// guessesClusters reports whether one of the generators asks for clusters, and git registers none.
func (s Spec) guessesClusters(generators ...generator) bool {
	return len(s.Clusters) == 0 && slices.ContainsFunc(generators, generator.asksForClusters)
}

func (g generator) asksForClusters() bool {
	return slices.ContainsFunc(withNested([]generator{g}), func(g generator) bool {
		return g.Clusters != nil || g.ClusterDecisionResource != nil
	})
}
