package references

import (
	"bytes"
	"cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// dependencyGraph is the Kustomizations and HelmReleases of one cluster at head.
type dependencyGraph struct {
	pass      *rules.Pass
	cluster   string
	inventory model.Inventory
	owners    []*object.Object
	// checked holds the pairs of dependent and dependency that were looked at.
	checked map[[2]object.ID]bool
}

// newDependencyGraph takes the owners from the units, since listing them by kind would render every chart.
func newDependencyGraph(pass *rules.Pass, cluster string) *dependencyGraph {
	g := &dependencyGraph{
		pass:      pass,
		cluster:   cluster,
		inventory: pass.Head.Cluster(cluster),
		checked:   map[[2]object.ID]bool{},
	}
	seen := map[object.ID]bool{}
	add := func(o *object.Object) {
		if o != nil && canDepend(o) && o.Cluster == cluster && !seen[o.ID] {
			seen[o.ID] = true
			g.owners = append(g.owners, o)
		}
	}
	for _, u := range g.inventory.Units() {
		add(u.Owner)
	}
	// An owner with a kubeconfig is a unit of another cluster, and shows here only as an object.
	for _, change := range pass.Units {
		if change.After != nil {
			for _, o := range change.After.Objects {
				add(o)
			}
		}
	}
	return g
}

// dependencyOf is what an entry of dependsOn names.
func dependencyOf(entry object.Node) object.ID {
	id := entry.Object.ID
	id.Name, id.Namespace = entry.Get("name").Scalar(), cmp.Or(entry.Get("namespace").Scalar(), id.Namespace)
	return id
}

// isOwner reports whether an id names an owner. A namespace that is not written matches any other.
func isOwner(o *object.Object, id object.ID) bool {
	return o.Kind == id.Kind && o.Name == id.Name &&
		(o.Namespace == id.Namespace || o.Namespace == "" || id.Namespace == "")
}

// known returns the owner with that id, or nil. It renders nothing.
func (g *dependencyGraph) known(id object.ID) *object.Object {
	return find.First(g.owners, func(o *object.Object) bool { return isOwner(o, id) })
}

// find is like known, but goes on to render the units that could hold the owner.
func (g *dependencyGraph) find(id object.ID) *object.Object {
	if o := g.known(id); o != nil {
		return o
	}
	return g.inventory.Get(id)
}

// chain lists the entries that lead from an owner to the goal. It is empty, and not nil, for the goal itself.
func (g *dependencyGraph) chain(from *object.Object, goal object.ID, visited map[object.ID]bool) []object.Node {
	if from == nil || visited[from.ID] {
		return nil
	}
	if from.ID == goal {
		return []object.Node{}
	}
	visited[from.ID] = true
	for _, entry := range from.Root().At(dependsOnField).Items() {
		if rest := g.chain(g.known(dependencyOf(entry)), goal, visited); rest != nil {
			return append([]object.Node{entry}, rest...)
		}
	}
	return nil
}

// removed returns the owner, as base had it, if the change takes it away.
func (g *dependencyGraph) removed(id object.ID) *object.Object {
	for _, change := range g.pass.Changes {
		if o := change.Before; change.After == nil && o.Cluster == g.cluster && canDepend(o) && isOwner(o, id) {
			return o
		}
	}
	return nil
}

// renamed returns the name of an added owner that installs what a removed one did, or "".
func (g *dependencyGraph) renamed(id object.ID) string {
	before := g.removed(id)
	for _, change := range g.pass.Changes {
		o := change.After
		added := change.Before == nil && o.Cluster == g.cluster
		if before != nil && added && o.Kind == before.Kind && o.Namespace == before.Namespace &&
			bytes.Equal(o.Get("spec").JSON(), before.Get("spec").JSON()) {
			return o.Name
		}
	}
	return ""
}
