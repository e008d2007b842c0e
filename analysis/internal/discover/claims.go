package discover

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// claims says which files an owner installs, so that they are not rendered a second time alone.
type claims struct {
	by   map[string]*Node
	seen map[*scan.Closure]bool
}

func newClaims() claims { return claims{by: map[string]*Node{}, seen: map[*scan.Closure]bool{}} }

// add claims what a unit can read of the tree under review. One that is pinned to another revision claims nothing.
func (c claims) add(n *Node) { c.addClosures(n, n.closures) }

func (c claims) addClosures(n *Node, closures []*scan.Closure) {
	scan.Visit(closures, c.seen, func(closure *scan.Closure) bool {
		for _, file := range closure.Files() {
			if c.by[file] == nil {
				c.by[file] = n
			}
		}
		return true
	})
}

// claimer returns a unit that installs the root, or some of its manifests, or nil.
func (c claims) claimer(r *root) *Node {
	if r.configured != nil || r.found != nil || !r.source.Local() {
		return nil
	}
	for _, file := range r.Files {
		if n := c.by[file]; n != nil {
			return n
		}
	}
	return nil
}

// remainder is the part of a root that nothing installs, or nil.
func (c claims) remainder(r *root) *root {
	if c.claimer(r) == nil {
		return r
	}
	rest := *r
	rest.Files = slices.DeleteFunc(slices.Clone(r.Files), func(file string) bool { return c.by[file] != nil })
	if r.Kind != unit.KindManifests || len(rest.Files) == 0 {
		return nil
	}
	return &rest
}

// hidesRoot reports whether a unit that did not render keeps a folder from being a unit, although that folder
// renders by itself and holds one of the files. The unit can be nil.
func (n *Node) hidesRoot(files []string) bool {
	if n == nil || n.Owner == nil || n.Generator || n.Rendered().Stop == nil || n.Rendered().Partial {
		return false
	}
	g, own, touches := n.graph, newClaims(), scan.Touching(files)
	if g.known.claimsNothing[n.ID] || !touches(n.closures) {
		return false
	}
	own.add(n)
	var hidden []*root
	for _, candidate := range g.candidates {
		if own.claimer(candidate) != nil {
			hidden = append(hidden, g.withValues(candidate)...)
		}
	}
	return slices.ContainsFunc(hidden, func(r *root) bool {
		if g.roots[r.id()] != nil {
			return false
		}
		spec := r.unit(n.cluster.config).Spec
		closures, _ := g.closuresOf(spec)
		// A folder of a plugin's own files renders too, but to no objects.
		return touches(closures) && len(g.render(spec, nil, false).Objects) > 0
	})
}
