package discover

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// kubeVersion is a cluster's Kubernetes version, with the grounds for it.
type kubeVersion struct {
	text    string
	assumed bool
	origin  config.VersionOrigin
	// at is where a file of the tree states it, if one does. own is set if that file is known to mean this cluster.
	at  model.Subject
	own bool
	// files lists all those that state it.
	files []string
}

var defaultVersion = kubeVersion{text: config.DefaultKubernetesVersion, assumed: true}

func (v kubeVersion) givenTo(cluster config.Cluster) config.Cluster {
	cluster.KubernetesVersion, cluster.KubernetesAssumed, cluster.KubernetesOrigin = v.text, v.assumed, v.origin
	return cluster
}

// isHigher is false if either text is no version.
func isHigher(text, than string) bool {
	a, errA := version.ParseGeneric(text)
	b, errB := version.ParseGeneric(than)
	return errA == nil && errB == nil && a.GreaterThan(b)
}

// statedVersion is a cluster's version by the configuration, the snapshot and the tree alone.
func (w *workspace) statedVersion(settings config.Cluster) kubeVersion {
	if settings.KubernetesVersion != "" {
		return kubeVersion{text: settings.KubernetesVersion, origin: config.VersionConfigured}
	}
	written, live := w.versions.of(settings.Name), w.options.Snapshots.Of(settings)
	if live == nil {
		return written
	}
	// A file that is known to mean this cluster can have upgraded it since.
	meansIt := written.own || !written.assumed && !strings.HasPrefix(settings.Name, ".")
	if meansIt && isHigher(written.text, live.KubernetesVersion) {
		return written
	}
	return kubeVersion{text: live.KubernetesVersion, origin: config.VersionSnapshot}
}

// versionEvidence decides which cluster each statement of a tree is about.
type versionEvidence struct {
	workspace  *workspace
	statements []statement
	// clusters lists those that the last pass found and that are not standalone.
	clusters []string
	// unclaimed lists the statements that are about none of them, as far as is known.
	unclaimed []statement
}

func newVersionEvidence(w *workspace, statements []statement) *versionEvidence {
	return &versionEvidence{workspace: w, statements: statements, unclaimed: statements}
}

// learnClusters takes in the clusters of a graph, and reports whether that gives one of them another version
// or snapshot.
func (g *Graph) learnClusters() bool {
	e := g.versions
	if g.meant = g.meantBySoleEntry(); len(e.statements) == 0 {
		return g.snapshotsOutdated()
	}
	e.clusters = nil
	for name, c := range g.clusters {
		if !c.standalone {
			e.clusters = append(e.clusters, name)
		}
	}
	e.unclaimed = slices.DeleteFunc(slices.Clone(e.statements), func(s statement) bool {
		return slices.ContainsFunc(e.clusters, func(cluster string) bool { return e.isAbout(s, cluster) })
	})
	return g.versionsOutdated()
}

// versionsOutdated reports whether a cluster was built with another version or snapshot than it would get now.
func (g *Graph) versionsOutdated() bool {
	for name, c := range g.clusters {
		if !c.config.SameKubernetes(g.clusterConfig(name)) {
			return true
		}
	}
	return g.snapshotsOutdated()
}

// isAbout reports whether a statement names a cluster, or lies in its folders and names no other.
func (e *versionEvidence) isAbout(s statement, cluster string) bool {
	name, folders := e.workspace.ClusterName(cluster), strings.Split(path.Dir(s.at.File), "/")
	inKey := slices.Contains(strings.Split(strings.ReplaceAll(cluster, "@", "/"), "/"), s.cluster)
	if s.cluster != "" && (inKey || s.cluster == name) {
		return true
	}
	under := func(dir string) bool { return tree.Under(s.at.File, path.Clean(dir)) }
	inFolder := slices.Contains(folders, cluster) || slices.Contains(folders, name) ||
		slices.ContainsFunc(e.workspace.options.Config.Cluster(name).Paths, under)
	isNamed := func(other string) bool { return other == s.cluster || e.workspace.ClusterName(other) == s.cluster }
	return inFolder && !s.elsewhere && !slices.ContainsFunc(e.clusters, isNamed)
}

// of returns the highest version that is stated for a cluster, since the control plane is upgraded first.
// Without any, it goes by the statements that are no other cluster's and that are most like it in name.
func (e *versionEvidence) of(cluster string) kubeVersion {
	own := slices.DeleteFunc(slices.Clone(e.statements), func(s statement) bool { return !e.isAbout(s, cluster) })
	if len(own) > 0 {
		found := highest(own)
		found.own = true
		return found
	}
	others := e.unclaimed
	if strings.HasPrefix(cluster, ".") {
		// A standalone unit can be applied to any cluster.
		others = e.statements
	}
	if others = mostAlike(others, cluster); len(others) == 0 {
		return defaultVersion
	}
	found := highest(others)
	found.assumed = e.mayMeanAnother(others)
	return found
}

// mayMeanAnother reports whether statements that are not known to be a cluster's own leave room for doubt.
func (e *versionEvidence) mayMeanAnother(statements []statement) bool {
	name, first, several := "", statements[0], len(e.clusters) > 1
	for _, s := range statements {
		apart := s.version != first.version && path.Dir(s.at.File) != path.Dir(first.at.File)
		switch {
		case s.elsewhere, several && (apart || s.cluster != ""), name != "" && s.cluster != "" && s.cluster != name:
			return true
		case s.cluster != "":
			name = s.cluster
		}
	}
	return false
}

func highest(statements []statement) kubeVersion {
	best := statements[0]
	for _, s := range statements {
		if isHigher(s.version, best.version) {
			best = s
		}
	}
	found := kubeVersion{text: best.version, at: best.at}
	for _, s := range statements {
		if s.version == best.version {
			found.files = append(found.files, s.at.File)
		}
	}
	return found
}

// mostAlike keeps the statements whose path and name share the most words with a cluster's name.
// Those about a cluster elsewhere count only if there are no others.
func mostAlike(statements []statement, cluster string) (best []statement) {
	wordsOf := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/.-_@:", r) })
	}
	wanted, most := wordsOf(cluster), 0
	for _, s := range statements {
		score, words := 0, wordsOf(s.at.File+"/"+s.cluster)
		for _, word := range wanted {
			if slices.Contains(words, word) {
				score += 2
			}
		}
		if !s.elsewhere {
			score++
		}
		if score > most {
			best, most = nil, score
		}
		if score == most {
			best = append(best, s)
		}
	}
	return best
}
