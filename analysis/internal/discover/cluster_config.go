package discover

import (
	"cmp"
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/config"
)

// clusterConfig is what the configuration says of a cluster, with its Kubernetes version and its APIs filled in.
func (w *workspace) clusterConfig(name string) config.Cluster {
	settings := w.versionOf(name).givenTo(w.configured(name))
	settings.HelmVersion = cmp.Or(settings.HelmVersion, w.options.Config.HelmVersion)
	if live := w.options.Snapshots.Of(settings); live != nil {
		settings.APIVersions = slices.Concat(settings.APIVersions, w.addedAPIs(live))
	}
	return settings
}

// configured is the entry in the configuration for a cluster's key. Its Name is that key.
func (w *workspace) configured(key string) config.Cluster {
	// A change cannot take the entry from a cluster, by renaming it or by adding another.
	if base := w.known.base; base != nil && base.clusters[key] != nil {
		return base.configured(key)
	}
	entry := w.options.Config.Cluster(w.ClusterName(key))
	if slices.Contains(w.meant, key) {
		entry = w.options.Config.Clusters[0]
	}
	entry.Name = key
	return entry
}

// meantBySoleEntry lists the clusters that a configuration means whose only entry has a snapshot, and neither folders
// nor the name of a cluster. Those are the clusters of the roots, unless the repository evidently has several.
func (g *Graph) meantBySoleEntry() (keys []string) {
	entries := g.options.Config.Clusters
	if len(entries) != 1 || entries[0].Snapshot == "" || len(entries[0].Paths) > 0 {
		return nil
	}
	var installed []string
	for _, root := range g.roots {
		keys = append(keys, root.Cluster)
		if !root.cluster.standalone && !slices.Contains(installed, root.Cluster) {
			installed = append(installed, root.Cluster)
		}
	}
	nameable := slices.Collect(maps.Keys(g.clusters))
	// A snapshot with Argo CD's clusters is of the one that holds the owners, whatever the others are called.
	if live := g.options.Snapshots.Of(entries[0]); live != nil && len(live.ArgoClusters) > 0 {
		if nameable = installed; len(installed) == 0 {
			nameable = keys
		}
	}
	named := func(key string) bool { return g.ClusterName(key) == entries[0].Name }
	if len(installed) > 1 || slices.ContainsFunc(nameable, named) {
		return nil
	}
	return keys
}
