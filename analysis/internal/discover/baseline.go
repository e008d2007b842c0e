package discover

import (
	"maps"
	"slices"
)

// This file has all that a pass over head takes from the graph of base. A new use needs a check in needsBase.

// needsBase reports whether a head that was built without base could have come out otherwise with it.
func needsBase(head, base *Graph) bool {
	// Could clusterAtBase or baseHasCluster have placed a root elsewhere, or passedAtBase have made another?
	// Not a new one that holds no owners.
	for id, n := range head.roots {
		switch old := base.roots[id]; {
		case old == nil && n.expanded, old != nil && old.Cluster != n.Cluster:
			return true
		}
	}
	// Would claimAsAtBase have claimed anything?
	lostItsParent := func(n *Node) bool {
		if n.parent == nil {
			return false
		}
		parent := head.counterpart(n.parent)
		return parent != nil && parent.expanded && parent.bare().Stop != nil
	}
	// The addresses differ if baseAddresses had one to add.
	return slices.ContainsFunc(base.nodes, lostItsParent) || !maps.Equal(head.addresses.own, base.addresses.own)
}

// clusterAtBase returns the cluster that a root had at base, in this folder or in the one that it moved from, or "".
func (b *builder) clusterAtBase(r *root) string {
	if base := b.known.base; base != nil && base.roots[r.id()] != nil {
		return base.roots[r.id()].Cluster
	}
	return b.known.movedRoots[r.id()]
}

// passedAtBase lists a chart once for each environment that base took it to be given from outside git.
func (w *workspace) passedAtBase(chart *root) (roots []*root) {
	if w.known.base == nil {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(w.known.base.roots)) {
		if old := w.known.base.roots[id].origin; old.passed.key != nil && old.Dir == chart.Dir {
			r := *chart
			r.environment, r.passed = old.environment, old.passed
			roots = append(roots, &r)
		}
	}
	return roots
}

func (b *builder) baseHasCluster(name string) bool {
	return b.known.base != nil && b.known.base.clusters[name] != nil
}

// claimAsAtBase has a unit that did not render go on claiming what its owners installed at base.
func (b *builder) claimAsAtBase(stopped *Node) {
	if b.known.base == nil {
		return
	}
	for _, n := range b.known.base.nodes {
		for above := n.parent; above != nil; above = above.parent {
			if above.ID == stopped.ID {
				b.claims.addClosures(stopped, n.closures)
			}
		}
	}
}

// baseAddresses lists the addresses that base took for this repository. Head starts from them, so that a path
// which the change mistypes does not make its address look like another repository's.
func (w *workspace) baseAddresses() map[repoName]string {
	if w.known.base == nil {
		return nil
	}
	return w.known.base.addresses.own
}
