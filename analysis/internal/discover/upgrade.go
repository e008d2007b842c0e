package discover

import (
	"context"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// This file says what a change does to a cluster's Kubernetes version. It can raise the version, or state one that
// was a guess. It cannot lower it or make it a guess, since that would excuse what else the change does.

// versionOf is a cluster's version on this side.
func (w *workspace) versionOf(cluster string) kubeVersion {
	base, isHead, settings := w.known.base, w.known.baseFiles != nil, w.configured(cluster)
	switch {
	case w.known.withoutUpgrade:
		return base.statedVersion(settings)
	case isHead && w.options.KubeVersion != "":
		return kubeVersion{text: w.options.KubeVersion, origin: config.VersionAsked}
	case base == nil:
		return w.statedVersion(settings)
	}
	current := base.statedVersion(settings)
	if proposed := w.versions.of(cluster); w.isRestated(proposed, base.versions.of(cluster)) {
		// What base says of the other clusters does not bind a new one.
		isNew := base.clusters[cluster] == nil && proposed.own && !current.own && current.origin == ""
		if proposed.origin = current.origin; isNew || proposed.replaces(current) {
			current = proposed
		}
	}
	proposed, found := w.reconfigured()[cluster]
	if !found {
		proposed, found = w.reconfigured()[w.ClusterName(cluster)]
	}
	switch {
	case found && proposed.replaces(current):
		proposed.files = append(current.files, proposed.at.File)
		current = proposed
	case found:
		current.files = append(current.files, proposed.at.File)
	}
	return current
}

// isRestated reports whether the change itself makes the files say something else of a cluster.
func (w *workspace) isRestated(now, before kubeVersion) bool {
	file := now.at.File
	return file != "" && (now.text != before.text || now.assumed != before.assumed) &&
		w.files.BlobID(file) != w.known.baseFiles.BlobID(file)
}

// replaces reports whether a version that the change proposes counts for its own review.
func (v kubeVersion) replaces(current kubeVersion) bool {
	raises := isHigher(v.text, current.text)
	switch {
	case v.assumed:
		return raises && current.assumed && current.at.File != ""
	case current.assumed:
		// What an assumed version blocks on is refused by every version from the oldest on.
		return raises || !isHigher(config.OldestKubernetesVersion, v.text)
	}
	return raises
}

// findReconfigured returns, by the key or the name of a cluster, the versions that the change writes into
// the configuration file.
func (w *workspace) findReconfigured() map[string]kubeVersion {
	same := func(file string) bool { return w.files.BlobID(file) == w.known.baseFiles.BlobID(file) }
	if w.options.OwnConfig || same(config.RepoFile) && same(config.OtherRepoFile) {
		return nil
	}
	// A file that is missing or broken states no version, and another stage reports what is wrong with it.
	read := func(files *tree.Tree) (string, config.Repo) {
		name, content, _ := config.ReadRepoFile(files.ReadFile)
		settings, _ := config.ParseRepo(content, nil)
		return name, settings
	}
	file, after := read(w.files)
	_, before := read(w.known.baseFiles)
	found := map[string]kubeVersion{}
	for i, entry := range after.Clusters {
		text := entry.KubernetesVersion
		if text == "" || text == before.Cluster(entry.Name).KubernetesVersion {
			continue
		}
		field := object.Keys("clusters").Join(object.Step{Item: true, Index: i}).Child("kubernetesVersion")
		for _, cluster := range w.clustersMeantBy(entry) {
			if earlier, twice := found[cluster]; !twice || isHigher(text, earlier.text) {
				at := model.Subject{File: file, Field: field}
				found[cluster] = kubeVersion{text: text, origin: config.VersionConfigured, at: at}
			}
		}
	}
	return found
}

// clustersMeantBy lists the clusters that an entry of head's configuration is about. The name of a new entry counts
// only once it is merged, so until then its roots keep the clusters that they have.
func (w *workspace) clustersMeantBy(entry config.Cluster) []string {
	names := []string{entry.Name}
	if slices.ContainsFunc(w.options.Config.Clusters, func(c config.Cluster) bool { return c.Name == entry.Name }) {
		return append(names, w.known.base.meant...)
	}
	for _, root := range w.known.base.roots {
		holdsRoot := func(dir string) bool { return tree.Under(root.origin.Dir, path.Clean(dir)) }
		if slices.ContainsFunc(entry.Paths, holdsRoot) {
			names = append(names, root.Cluster)
		}
	}
	return names
}

// Upgrade reports whether the unit's cluster moves to another version. It also returns the field that moves it,
// which has no File if the review only asks about that version.
func (p Pair) Upgrade() (model.Subject, bool) {
	if !p.upgraded() {
		return model.Subject{}, false
	}
	return p.After.graph.versionOf(p.After.Cluster).at, true
}

// UpgradeFiles lists the files that state the version to which the unit's cluster moves, if it does.
func (p Pair) UpgradeFiles() []string {
	if !p.upgraded() {
		return nil
	}
	return p.After.graph.versionOf(p.After.Cluster).files
}

func (p Pair) upgraded() bool {
	return p.onBothSides() && !p.Before.cluster.config.SameKubernetes(p.After.cluster.config) &&
		(p.After.origin == nil || p.After.origin.archive == "")
}

// WithoutUpgrade discovers a head again, with each cluster at the version that it has at base.
func WithoutUpgrade(ctx context.Context, head *Graph) (*Graph, error) {
	known := head.known
	known.withoutUpgrade = true
	return discoverAgain(ctx, head.options, head.files, known)
}
