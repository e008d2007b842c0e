package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// inCluster is Argo CD's name for the cluster that it runs in.
const inCluster = "in-cluster"

// placement is a root's cluster, and why.
type placement struct {
	name       string
	standalone bool
	evidence   string
}

// configuredCluster returns the cluster that the configuration gives a root, or "".
func (g *Graph) configuredCluster(r *root) string {
	if r.configured != nil && r.configured.Cluster != "" {
		return r.configured.Cluster
	}
	for _, cluster := range g.options.Config.Clusters {
		if slices.ContainsFunc(cluster.Paths, func(dir string) bool { return tree.Under(r.Dir, path.Clean(dir)) }) {
			return cluster.Name
		}
	}
	return ""
}

// place decides a root's cluster from its folder and the owners that it holds.
func (p *pass) place(r *root, owners []*object.Object) placement {
	if name := p.configuredCluster(r); name != "" {
		return placement{name: name, evidence: config.RepoFile + " puts it in this cluster"}
	}
	found := placement{name: ownCluster(r), standalone: true}
	switch entry := p.fluxEntryAbove(r); {
	case r.Kind == unit.KindHelm && r.configured == nil:
		// Each values file makes the same owners again.
	case entry != nil:
		found = placement{name: entry.Cluster, evidence: "Flux takes in all that lies under " + entry.Path}
	case slices.ContainsFunc(owners, func(o *object.Object) bool { return o.Group == "argoproj.io" }):
		found = p.placeArgo(r, owners)
	case slices.ContainsFunc(owners, func(o *object.Object) bool { return o.Kind != "HelmRelease" }):
		found = p.placeFlux(r)
	}
	found.name = cmp.Or(p.inheritedName(r), found.name)
	return found
}

// fluxEntryAbove returns the root in a folder such as clusters/prod that holds this one, and that
// Flux scans whole although git does not show the Kustomization that says so.
func (p *pass) fluxEntryAbove(r *root) *Node {
	for dir := path.Dir(r.Dir); dir != "."; dir = path.Dir(dir) {
		entry := p.byID[string(unit.KindManifests)+"/"+dir]
		if entry != nil && naming.IsClusterFolder(dir) &&
			slices.ContainsFunc(entry.cluster.nodes, func(n *Node) bool { return n.parent == entry && n.Kind == unit.KindFluxKustomization }) {
			return entry
		}
	}
	return nil
}

// ownCluster is the name of a cluster that holds only one root. No destination or configured name looks like it.
func ownCluster(r *root) string { return strings.TrimSuffix("./"+r.label(), "/.") }

func (p *pass) inheritedName(r *root) string {
	if base := p.options.Base; base != nil && base.roots[r.id()] != nil {
		return base.roots[r.id()].Cluster
	}
	return p.options.Clusters[r.id()]
}

func (p *pass) placeArgo(r *root, owners []*object.Object) placement {
	found := placement{name: inCluster, evidence: "its Applications are taken to share one Argo CD"}
	if name := naming.Environment(r.Dir); name != "" {
		found = placement{name: name, evidence: "its folder names the cluster"}
	}
	if slices.ContainsFunc(owners, func(o *object.Object) bool { return p.adopted[ownerKey{found.name, o.ID}] }) {
		return placement{name: ownCluster(r), evidence: "its Applications have namesakes elsewhere, so they belong to another Argo CD"}
	}
	return found
}

func (p *pass) placeFlux(r *root) placement {
	found := placement{name: naming.EntryCluster(r.Dir), evidence: "each Flux root is a cluster"}
	// Beside a real entry, a Kustomization that nothing installs is a leftover, and its neighbours are unknown.
	found.standalone = !naming.IsEntryPoint(r.Dir) && p.rank(r) > 1 && p.fluxRoots > 0
	if base := p.options.Base; found.standalone || p.clusters[found.name] != nil || base != nil && base.clusters[found.name] != nil {
		found.name = ownCluster(r)
	}
	p.fluxRoots++
	return found
}

// enter returns the cluster of that name, which it makes if it must.
func (p *pass) enter(name string, standalone bool) *Cluster {
	c := p.clusters[name]
	if c == nil {
		c = p.newCluster(name, standalone)
		p.clusters[name] = c
	}
	c.standalone = c.standalone && standalone
	return c
}

// destinationName is the cluster that an owner in the unit holder means by a name or an address.
func (p *pass) destinationName(holder *Node, destination string) string {
	if destination == "" {
		return holder.Cluster
	}
	for _, cluster := range p.options.Config.Clusters {
		if cluster.Server != "" && strings.TrimSuffix(cluster.Server, "/") == strings.TrimSuffix(destination, "/") {
			return cluster.Name
		}
	}
	name := strings.TrimSuffix(strings.TrimPrefix(destination, "https://"), "/")
	if home := holder.root.Cluster; strings.HasPrefix(home, ".") {
		// A root that is a cluster of its own shares no destination with others.
		return home + "@" + name
	}
	return name
}
