package discover

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// SubmoduleUse is what is known of who deploys a submodule.
type SubmoduleUse struct {
	// Uses lists the units that read in it, or would if they rendered, whether or not the change alters them.
	Uses []Use
	// Hidden is a unit that did not render, and could deploy it unseen. It can be nil.
	Hidden *Node
}

// UseOfSubmodule looks at the submodule that either side has at dir. It renders only what can read that.
func UseOfSubmodule(base, head *Graph, dir string) (found SubmoduleUse) {
	touches := scan.Touching([]string{dir})
	readsIn := func(n *Node) bool { return n != nil && (n.Generator || touches(n.closures)) && n.readsIn(dir) }
	for _, p := range allPairs(base, head) {
		n := p.After
		stopped := n != nil && (n.expanded || touches(n.closures)) && n.bare().Stop != nil
		switch {
		case n == nil && p.Doubtful:
		case readsIn(n), readsIn(p.Before), stopped && n.wouldRead(dir):
			found.Uses = append(found.Uses, Use{
				Pair: p, Read: p.Either().Rendered().Stop == nil, Role: scan.Part, StandIn: p.Either().standIn(nil),
			})
		case stopped && (n.expanded || !leavesSubmodulesEmpty(n.bare())):
			found.Hidden = n
		}
	}
	return found
}

// readsIn reports whether the unit's render went into a submodule.
func (n *Node) readsIn(submodule string) bool {
	sealed := n.graph.files.Sealed()
	return slices.ContainsFunc(n.Rendered().Reads, func(read unit.Read) bool {
		if !read.Source.Local() || read.Source.NoSubmodules {
			return false
		}
		resolved, _ := sealed.Resolve(read.Path)
		return resolved == submodule && sealed.Submodule(submodule) == submodule
	})
}

// wouldRead reports whether a unit that stopped names a path in a submodule.
func (n *Node) wouldRead(submodule string) bool {
	return !n.Generator && scan.Roles(n.closures, []string{submodule})[submodule] > scan.Data
}

// leavesSubmodulesEmpty reports whether a render saw the tree under review without its submodules.
func leavesSubmodulesEmpty(result *unit.Result) bool {
	return slices.ContainsFunc(result.Reads, func(read unit.Read) bool {
		return read.Source.Local() && read.Source.NoSubmodules
	})
}

// explainEmptySubmodules says so where a render missed files because its source leaves submodules empty.
func (n *Node) explainEmptySubmodules(result *unit.Result) {
	const why = "Flux leaves the submodule `%s` empty, unless the GitRepository sets `recurseSubmodules: true`"
	for _, read := range result.Reads {
		if !read.Source.Local() || !read.Source.NoSubmodules {
			continue
		}
		dir := n.graph.files.Submodule(read.Path)
		switch stop := result.Stop; {
		case dir == "":
		case stop != nil && stop.Status == unit.StatusFailed:
			explained := *stop
			explained.Reason = stop.Sentence() + " " + fmt.Sprintf(why, dir)
			result.Stop = &explained
			return
		case stop == nil && read.Op == unit.ReadDir:
			result.Notes = append(slices.Clip(result.Notes), fmt.Sprintf(why+".", dir))
			return
		}
	}
}

// ChangedInSubmodules lists the files in submodules that the pairs read, and that differ between base and head.
// It leaves out those that are out of reach on one side.
func ChangedInSubmodules(base, head *tree.Tree, pairs []Pair) (changed []string) {
	seen := map[string]bool{}
	for _, p := range pairs {
		for _, n := range []*Node{p.Before, p.After} {
			for _, file := range n.readInSubmodules() {
				if seen[file] {
					continue
				}
				seen[file] = true
				_, errAtBase := base.Resolve(file)
				_, errAtHead := head.Resolve(file)
				if errAtBase == nil && errAtHead == nil && base.BlobID(file) != head.BlobID(file) {
					changed = append(changed, file)
				}
			}
		}
	}
	return changed
}

func (n *Node) readInSubmodules() (files []string) {
	if n == nil {
		return nil
	}
	for _, read := range n.Rendered().Reads {
		if read.Op == unit.ReadFile && read.Source.Local() && !read.Source.NoSubmodules {
			if file, _ := n.graph.files.Resolve(read.Path); n.graph.files.Submodule(file) != "" {
				files = append(files, file)
			}
		}
	}
	return files
}
