package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// configuredCluster returns the cluster that the configuration gives a root, or "".
func (b *builder) configuredCluster(r *root) string {
	if r.configured != nil && r.configured.Cluster != "" {
		return r.configured.Cluster
	}
	for _, cluster := range b.options.Config.Clusters {
		if slices.ContainsFunc(cluster.Paths, func(dir string) bool { return tree.Under(r.Dir, path.Clean(dir)) }) {
			return cluster.Name
		}
	}
	return ""
}

// place decides a root's cluster from its folder and the owners that it holds.
func (b *builder) place(r *root, owners []*object.Object) Placement {
	if name := b.configuredCluster(r); name != "" {
		return Placement{Cluster: name, Evidence: config.RepoFile + " puts it in this cluster"}
	}
	found := b.askControllers(r, owners)
	found.Name = cmp.Or(found.Name, b.peoplesName(r, found.Cluster, len(owners) > 0))
	found.Cluster = cmp.Or(b.clusterAtBase(r), found.Cluster)
	return found
}

func (b *builder) askControllers(r *root, owners []*object.Object) Placement {
	// No destination or configured name looks like this one.
	alone := Placement{Cluster: strings.TrimSuffix("./"+r.label(), "/."), Standalone: true}
	switch {
	case r.found != nil, r.Component:
		return alone
	case r.Kind == unit.KindHelm && r.configured == nil:
		// Each of a chart's environments makes the same owners again, so each is a cluster.
		alone.Standalone = r.environment == "" || len(owners) == 0
		return alone
	}
	site := Site{
		Dir: r.Dir, Owners: owners, OwnCluster: alone.Cluster, builder: b,
		Certain: b.rank(r) <= rankBootstrap,
	}
	for _, controller := range b.options.Controllers {
		if includer, is := controller.(Includer); is {
			if found, included := includer.Include(site); included {
				return found
			}
		}
	}
	for i, controller := range b.options.Controllers {
		if placer, is := controller.(Placer); is {
			site.Placed = b.placed[i]
			if found, placed := placer.Place(site); placed {
				b.placed[i]++
				return found
			}
		}
	}
	return alone
}

// clusterNamed returns the cluster of that name, which it makes if it must.
func (b *builder) clusterNamed(name string, standalone bool) *cluster {
	c := b.graph.clusters[name]
	if c == nil {
		c = b.newCluster(name, standalone)
		b.graph.clusters[name] = c
	}
	c.standalone = c.standalone && standalone
	return c
}

// destinationName is the cluster that an owner in the unit holder means by a name or an address.
func (b *builder) destinationName(holder *Node, destination string) string {
	if destination == "" {
		return holder.Cluster
	}
	for _, cluster := range b.options.Config.Clusters {
		if cluster.Server != "" && strings.TrimSuffix(cluster.Server, "/") == strings.TrimSuffix(destination, "/") {
			return cluster.Name
		}
	}
	name := strings.TrimSuffix(strings.TrimPrefix(destination, "https://"), "/")
	if home := holder.root.Cluster; strings.HasPrefix(home, ".") {
		// A root that is a cluster of its own shares no destination with others.
		b.nameCluster(home+"@"+name, name)
		return home + "@" + name
	}
	return name
}
