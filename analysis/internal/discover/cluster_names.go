package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// A cluster has a key and a name. The key says which units meet, and is part of what identifies a finding. The name
// is what people call it: two charts with a values-prod.yaml are both in "prod", and yet never conflict.

// ClusterName is what people call the cluster with that key.
func (w *workspace) ClusterName(key string) string { return cmp.Or(w.known.names[key], key) }

// nameCluster keeps the first name that a cluster gets. One that the configuration knows by its key has that name.
func (b *builder) nameCluster(key, name string) {
	if b.known.names[key] == "" && name != "" && !b.isConfigured(key) {
		b.known.names[key] = name
	}
}

func (w *workspace) isConfigured(name string) bool {
	return slices.ContainsFunc(w.options.Config.Clusters, func(c config.Cluster) bool { return c.Name == name })
}

// peoplesName is the name that a root's values or folders give its cluster, or "".
func (w *workspace) peoplesName(r *root, key string, hasOwners bool) string {
	ownCluster := strings.HasPrefix(key, ".")
	switch {
	case r.environment != "":
		return r.environment
	case r.found != nil:
		return strings.TrimSuffix("./"+r.Dir, "/.")
	case r.Kind == unit.KindHelm && ownCluster:
		return cmp.Or(w.environmentOf(r.Dir), strings.TrimSuffix("./"+r.Dir, "/."))
	}
	if hasOwners && (ownCluster || key == naming.EntryCluster(r.Dir)) {
		if nested := naming.NestedCluster(w.files, r.Dir); nested != "" {
			return nested
		}
	}
	if ownCluster && !r.Component {
		return w.environmentOf(r.Dir)
	}
	return ""
}

// environmentOf returns the folder at or above dir that names an environment, or "". That the configuration
// calls a cluster after a folder is evidence too.
func (w *workspace) environmentOf(dir string) string {
	name := naming.MayNameEnvironment(dir)
	inGate := func(gate config.Gate) bool { return slices.Contains(gate.Clusters, name) }
	if name != "" && (w.isConfigured(name) || slices.ContainsFunc(w.options.Config.Gates, inGate)) {
		return name
	}
	return naming.Environment(w.files, dir)
}

// nameApart returns the folder in which dir first differs from the path of the root above a unit, which can be
// nil. That root's cluster gets the other folder's name, unless a folder names it already.
func (b *builder) nameApart(dir string, namesake *Node) string {
	if namesake == nil || namesake.root.origin.Kind == unit.KindHelm {
		return ""
	}
	other := namesake.root
	ours, theirs := strings.Split(dir, "/"), strings.Split(other.origin.Dir, "/")
	at := 0
	for at < min(len(ours), len(theirs)) && ours[at] == theirs[at] {
		at++
	}
	// Only folders that are laid out alike stand for clusters.
	if len(ours) != len(theirs) || at == len(ours) || path.Join(ours[at+1:]...) != path.Join(theirs[at+1:]...) {
		return ""
	}
	if before := b.ClusterName(other.Cluster); !slices.Contains(theirs, before) {
		b.nameCluster(other.Cluster, theirs[at])
		// Its units were planned under the old name.
		b.again = b.again || b.ClusterName(other.Cluster) != before
	}
	return ours[at]
}
