package discover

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
