package discover

import "github.com/leadline-bot/leadline/analysis/internal/model/unit"

// lacksEnvironmentOf reports whether the graph shows for sure that a root of the other side is an environment which
// it does not have: it runs the same file for other environments, and all of those render.
func (g *Graph) lacksEnvironmentOf(r *root) (sure bool) {
	if r.found == nil || r.found.Environment == "" {
		return false
	}
	for _, n := range g.roots {
		if found := n.origin.found; found != nil && found.File == r.found.File {
			if found.Environment == "" || found.Environment == r.found.Environment || n.bare().Stop != nil {
				return false
			}
			sure = true
		}
	}
	return sure
}

// breaksRunOf reports whether a root of head stops, while its file got further at base. A fault can hide the file's
// environments, and the root then has another id than those that it replaces.
func (n *Node) breaksRunOf(base *Graph) bool {
	if n.origin == nil || n.origin.found == nil || n.bare().Stop == nil {
		return false
	}
	for _, old := range base.roots {
		if found := old.origin.found; found != nil && found.File == n.origin.found.File {
			was := old.bare().Status()
			if was == unit.StatusRendered || (was == unit.StatusSkipped && n.bare().Status() == unit.StatusFailed) {
				return true
			}
		}
	}
	return false
}
