package discover

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// dropIfInstalled takes a root out of the units when an owner turns out to install it.
func (b *builder) dropIfInstalled(root *Node) {
	installer := b.installerOf(root)
	_, known := b.installsItself[root.ID]
	switch {
	case installer == root, installer == nil && !known:
		return
	case installer != nil && installer.root != root:
		b.again = b.again || !b.installedLater[root.origin.candidateID()]
		b.installedLater[root.origin.candidateID()] = true
		return
	case !known && b.learnInstalledAs(root, installer):
		return
	}
	children := slices.DeleteFunc(slices.Clone(b.graph.nodes), func(n *Node) bool { return n.parent != root })
	if !known {
		child := installer
		for child.parent != root {
			child = child.parent
		}
		b.installsItself[root.ID] = child.Owner.ID
		// The root's other owners must come from the unit that installs it, which can patch them.
		b.again = b.again || len(children) > 1
		b.remove(root)
	}
	for _, child := range children {
		owner := child.Owner.Placed(cmp.Or(installer, child).ID, child.Owner.Cluster, child.Owner.Namespace)
		child.Parent, child.Owner = nil, owner
		child.Evidence = fmt.Sprintf(
			"%s is a root: it leads to the unit that installs its own folder, %s", owner.ID, root.Path)
	}
}

// installerOf returns the unit that installs a root, or nil. A chart that installs itself does so once for each
// environment, and each has its own installer.
func (b *builder) installerOf(root *Node) *Node {
	first := b.claims.claimer(root.origin)
	if first == nil || first.root == root || first.root.origin.candidateID() != root.origin.candidateID() {
		return first
	}
	reads := scan.Touching(root.origin.Files)
	return find.First(b.graph.nodes, func(n *Node) bool {
		return n.root == root && n != root && !n.Generator && reads(n.closures)
	})
}

// learnInstalledAs reports whether a chart's own installer gives its owners other names or namespaces than the
// guessed release did. The next pass then starts from the installer's release, so that there is one of each owner.
func (b *builder) learnInstalledAs(root, installer *Node) bool {
	if _, known := b.installedAs[root.ID]; known || root.Kind != unit.KindHelm {
		return false
	}
	ownersOf := func(n *Node) []*object.Object { return n.placed(b.options.ownersAmong(n.bare().Objects)) }
	installed := ownersOf(installer)
	guessed := func(owner *object.Object) bool { return !hasID(installed, owner.ID) }
	if len(installed) == 0 || !slices.ContainsFunc(ownersOf(root), guessed) {
		return false
	}
	b.installedAs[root.ID], b.again = installer.Plan, true
	return true
}
