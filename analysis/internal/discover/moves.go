package discover

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// movedRoots finds the roots that the change only moved to another folder, or that replace another and install
// the same, and returns the old cluster of each. They keep that cluster, so that their objects pair up.
func movedRoots(base, head *Graph) map[string]string {
	gone, fresh := base.rootsMissingFrom(head), head.rootsMissingFrom(base)
	fresh = slices.DeleteFunc(fresh, func(n *Node) bool { return n.movedOutOfUse(base) })
	if len(gone) == 0 || len(fresh) == 0 {
		return map[string]string{}
	}
	renderAllBare(slices.Concat(gone, fresh))
	type match struct {
		before, after *Node
		score         int
	}
	var matches []match
	for _, before := range gone {
		contents := map[object.ID][]byte{}
		for _, o := range before.bare().Objects {
			contents[o.ID] = o.JSON
		}
		for _, after := range fresh {
			score := max(likeness(contents, after.bare().Objects, alike(before, after)), sharedOwners(before, after))
			if score > 0 {
				matches = append(matches, match{before, after, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	clusters, taken := map[string]string{}, map[*Node]bool{}
	for _, m := range matches {
		if !taken[m.before] && !taken[m.after] {
			clusters[m.after.ID], taken[m.before], taken[m.after] = m.before.Cluster, true, true
		}
	}
	return clusters
}

// rootsMissingFrom lists the roots of which the other graph has neither the cluster nor the files.
func (g *Graph) rootsMissingFrom(other *Graph) []*Node {
	var missing []*Node
	for _, id := range slices.Sorted(maps.Keys(g.roots)) {
		if n := g.roots[id]; other.clusters[n.Cluster] == nil && !n.doubtful(other) {
			missing = append(missing, n)
		}
	}
	return missing
}

// movedOutOfUse reports whether a root is a kustomization that a unit used at base, in another folder.
// It is a root only because that unit is gone or lost sight of it, so its objects are not new.
func (n *Node) movedOutOfUse(base *Graph) bool {
	isKustomization := n.origin != nil && n.origin.Kind == unit.KindKustomize && len(n.origin.Files) > 0
	if !isKustomization || base.files.Stat(n.Path) != tree.Missing {
		return false
	}
	head, moved := n.graph.files, n.origin.Files[0]
	ending := "/" + path.Join(path.Base(n.Path), path.Base(moved))
	return slices.ContainsFunc(base.files.Paths(), func(file string) bool {
		removed := strings.HasSuffix("/"+file, ending) && head.Stat(file) == tree.Missing
		if !removed || base.files.BlobID(file) != head.BlobID(moved) {
			return false
		}
		wasRoot := base.roots[string(unit.KindKustomize)+"/"+path.Dir(file)] != nil
		reads := scan.Touching([]string{file})
		return !wasRoot && slices.ContainsFunc(base.nodes, func(user *Node) bool { return reads(user.closures) })
	})
}

// withoutMoves leaves out of the changed paths both ends of each file that moved with its name and content.
func withoutMoves(base, head *tree.Tree, changed []string) []string {
	type file struct{ name, blob string }
	removed, added := map[file]bool{}, map[file]bool{}
	ends := map[string]file{}
	for _, name := range changed {
		switch before, after := base.BlobID(name), head.BlobID(name); {
		case after == "":
			ends[name] = file{path.Base(name), before}
			removed[ends[name]] = true
		case before == "":
			ends[name] = file{path.Base(name), after}
			added[ends[name]] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return removed[ends[name]] && added[ends[name]]
	})
}

// sharedOwners is 0 unless half the owners below one root are below the other too, and no names say that the two
// are different environments.
func sharedOwners(before, after *Node) int {
	below := func(root *Node) map[string]bool {
		owners := map[string]bool{}
		for _, n := range root.graph.nodes {
			if n.root == root && n.Owner != nil && !n.Generator {
				owners[path.Join(n.Owner.Kind, n.Owner.Name, n.Destination, n.Namespace)] = true
			}
		}
		return owners
	}
	old, fresh, shared := below(before), below(after), 0
	for owner := range fresh {
		if old[owner] {
			shared++
		}
	}
	first, second := before.environment(), after.environment()
	switch {
	case shared == 0, 2*shared < min(len(old), len(fresh)):
		return 0
	case first == "" || second == "":
		return shared
	case first == second, naming.Abbreviates(first, second), naming.Abbreviates(second, first):
		return shared + len(old)
	}
	return 0
}

// environment is what the root's own path and values call its cluster, or "".
func (n *Node) environment() string {
	if n.origin.environment != "" || n.Kind == unit.KindHelm {
		return n.origin.environment
	}
	name := naming.EntryCluster(n.origin.Dir)
	if naming.IsEntryPoint(n.origin.Dir) && name == n.Cluster {
		return name
	}
	return n.graph.environmentOf(n.origin.Dir)
}

// alike reports whether two roots have one name, or lie side by side and one name shortens the other,
// as "prod" does "production".
func alike(a, b *Node) bool {
	first, second := path.Base(a.ID), path.Base(b.ID)
	abbreviated := naming.Abbreviates(first, second) || naming.Abbreviates(second, first)
	return first == second || (abbreviated && path.Dir(a.ID) == path.Dir(b.ID))
}

// likeness is 0 unless half the objects are unchanged, or keep their identity in a folder of a like name.
func likeness(contents map[object.ID][]byte, objects []*object.Object, sameName bool) int {
	kept, unchanged := 0, 0
	for _, o := range objects {
		if content, known := contents[o.ID]; known {
			kept++
			if bytes.Equal(content, o.JSON) {
				unchanged++
			}
		}
	}
	switch smaller := min(len(contents), len(objects)); {
	case sameName && kept > 0 && 2*kept >= smaller:
		return kept + unchanged + 1
	case 2*unchanged >= smaller:
		return kept + unchanged
	}
	return 0
}
