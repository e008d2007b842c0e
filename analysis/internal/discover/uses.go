package discover

import (
	"bytes"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Use is the part that a changed file has in a reached unit.
type Use struct {
	Pair
	// Read is set when a render got as far as reading the file.
	Read bool
	// Role is what the unit would take the file for. It is set where the unit did not render, or holds a chart.
	Role scan.Role
	// Defines is set when the file is none of the unit's own, and says what the unit is, as its owner's file does.
	Defines bool
	// StandIn is set when what the unit makes of the file rests on one.
	StandIn *unit.StandIn
}

// Uses lists, for each changed path, the units that read it, or would if they rendered.
// A file that head has is seen from head, and a removed one from base.
func Uses(pairs []Pair, changed []string) map[string][]Use {
	uses := map[string][]Use{}
	for _, p := range pairs {
		if p.After == nil && p.Doubtful {
			continue
		}
		found := map[string]Use{}
		for file, use := range p.Before.uses(changed) {
			if p.After == nil || p.After.graph.files.Stat(file) == tree.Missing {
				found[file] = use
			}
		}
		for file, use := range p.After.uses(changed) {
			if _, removed := found[file]; !removed {
				found[file] = use
			}
		}
		for _, file := range p.definingFiles(changed) {
			if _, known := found[file]; !known {
				found[file] = Use{Defines: true}
			}
		}
		for file, use := range found {
			use.Pair, use.StandIn = p, p.Either().standIn(nil)
			uses[file] = append(uses[file], use)
		}
	}
	return uses
}

func (n *Node) uses(changed []string) map[string]Use {
	if n == nil {
		return nil
	}
	uses := map[string]Use{}
	if stop := n.Rendered().Stop; stop != nil && !n.Generator {
		for file, role := range scan.Roles(n.closures, changed) {
			if role != scan.Nearby || stop.Remedy == unit.AddPlugin {
				uses[file] = Use{Role: role}
			}
		}
	}
	if n.Rendered().Stop != nil {
		n.addWanted(uses, changed)
	}
	for _, file := range n.read(changed) {
		uses[file] = Use{Read: true, Role: uses[file].Role}
	}
	n.dropMerelyLoaded(uses, changed)
	return uses
}

// addWanted adds the files that a generator's unknown Applications would read.
func (n *Node) addWanted(uses map[string]Use, changed []string) {
	for file, role := range scan.Roles(n.wantedClosures(), changed) {
		if role != scan.Nearby {
			uses[file] = Use{Role: max(uses[file].Role, scan.Nearby)}
		}
	}
	for _, wanted := range n.wanted() {
		role := scan.Nearby
		if wanted.Values {
			role = scan.Values
		}
		for _, file := range changed {
			if wanted.Holds(file) {
				uses[file] = Use{Role: max(uses[file].Role, role)}
			}
		}
	}
}

// dropMerelyLoaded takes out what Helm loads only because it lies in a chart's folder, such as another
// environment's values. What templates can ask for stays, as Data.
func (n *Node) dropMerelyLoaded(uses map[string]Use, changed []string) {
	releases := n.Rendered().Releases
	if stop := n.Rendered().Stop; len(releases) == 0 || (stop != nil && stop.Remedy == unit.AddPlugin) {
		return
	}
	for file, role := range scan.Roles(n.closures, changed) {
		use, used := uses[file]
		inChart := func(release unit.Release) bool { return release.Source.Local() && tree.Under(file, release.Dir) }
		switch {
		case !used:
		case slices.ContainsFunc(releases, func(release unit.Release) bool { return release.TakesValuesFrom(file) }):
			use.Role = max(role, scan.Values)
			uses[file] = use
		case role == scan.Nearby && slices.ContainsFunc(releases, inChart):
			delete(uses, file)
		default:
			use.Role = role
			uses[file] = use
		}
	}
}

// read lists the changed paths that the unit's render read, or that are links on the way to what it read.
func (n *Node) read(changed []string) (files []string) {
	for _, read := range n.Rendered().Reads {
		if read.Op != unit.ReadFile || !read.Source.Local() {
			continue
		}
		names := []string{path.Clean(read.Path)}
		if resolved, err := n.graph.files.Resolve(read.Path); err == nil && resolved != names[0] {
			for dir := path.Dir(names[0]); dir != "."; dir = path.Dir(dir) {
				names = append(names, dir)
			}
			names = append(names, resolved)
		}
		for _, name := range names {
			if _, found := slices.BinarySearch(changed, name); found {
				files = append(files, name)
			}
		}
	}
	return files
}

// wanted lists the paths of this repository that a generator's unknown Applications would read.
func (n *Node) wanted() []unit.Wanted {
	if n == nil || !n.Generator {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.bare().Wanted), func(wanted unit.Wanted) bool {
		return !n.graph.MayBeSelf(wanted.URL)
	})
}

// wantedClosures is all that the charts and kustomizations in those paths can read, such as their bases.
func (n *Node) wantedClosures() (closures []*scan.Closure) {
	add := func(dir string) {
		closures = append(closures, n.graph.scanner.Closure(unit.Input{Path: dir, Shallow: true}))
	}
	for _, wanted := range n.wanted() {
		switch {
		case wanted.Values:
		case len(wanted.Parts) == 1:
			add(wanted.Parts[0])
		default:
			for _, r := range n.graph.candidates {
				if r.Kind != unit.KindManifests && r.values == "" && wanted.Holds(r.Files[0]) {
					add(r.Dir)
				}
			}
		}
	}
	return closures
}

// wantsAny reports whether a generator's unknown Applications would read a changed path.
func (n *Node) wantsAny(changed []string, touches func([]*scan.Closure) bool) bool {
	if len(n.wanted()) > 0 && n.bare().Stop != nil && touches(n.wantedClosures()) {
		return true
	}
	return slices.ContainsFunc(n.wanted(), func(wanted unit.Wanted) bool {
		// A generator that rendered has made the units that read the rest.
		lost := len(wanted.Parts) == 1 && n.graph.files.Stat(wanted.Parts[0]) == tree.Missing
		return (lost || n.bare().Stop != nil) && slices.ContainsFunc(changed, wanted.Holds)
	})
}

// definingFiles lists, for a unit that did not render or rests on a stand-in, the changed files that make its
// owner, or an object that its plan looked up.
func (p Pair) definingFiles(changed []string) (files []string) {
	n := p.Either()
	unrendered := n.Rendered().Stop != nil || (p.Before != nil && p.Before.Rendered().Stop != nil)
	if n.Owner == nil || (!unrendered && n.standIn(nil) == nil) || (p.onBothSides() && !p.replanned()) {
		return nil
	}
	var old []*object.Object
	if p.onBothSides() {
		old = append(slices.Clone(p.Before.lookedUp), p.Before.Owner)
	}
	for _, o := range append(slices.Clone(n.lookedUp), n.Owner) {
		if !slices.ContainsFunc(old, func(was *object.Object) bool { return bytes.Equal(was.JSON, o.JSON) }) {
			files = append(files, n.graph.filesBehind(o, changed)...)
		}
	}
	for above := n.parent; len(files) == 0 && above != nil; above = above.parent {
		files = above.read(changed)
	}
	return files
}

// filesBehind lists the changed files that can have made an object what it is.
func (g *Graph) filesBehind(o *object.Object, changed []string) []string {
	written := !o.Origin.Remote && !o.Origin.Generated && o.Origin.Template == ""
	if _, found := slices.BinarySearch(changed, o.Origin.Path); found && written {
		return []string{o.Origin.Path}
	}
	holder := g.byID[o.Unit]
	if holder == nil {
		return nil
	}
	// A manifest of other objects has no part in it, unlike a patch, a template or values.
	return slices.DeleteFunc(holder.read(changed), func(file string) bool {
		writtenThere := func(other *object.Object) bool { return other.Origin.Path == file && !other.Origin.Generated }
		return file != o.Origin.Path && slices.ContainsFunc(holder.Rendered().Objects, writtenThere)
	})
}

// Kustomizations lists the kustomization files that the unit can read.
func (n *Node) Kustomizations() []string { return scan.Kustomizations(n.closures) }
