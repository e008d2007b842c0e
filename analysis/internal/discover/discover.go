package discover

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// maxPasses ends discovery in a repository whose owners keep changing each other.
const maxPasses = 5

// lessons is what one pass of discovery hands to the next.
type lessons struct {
	// through names, for a seed that one of its own owners installs, the owner that leads there.
	through map[string]object.ID
	// late marks the seeds that a later seed turned out to install.
	late map[string]bool
	// earlier answers the look-ups that come before their object is rendered.
	earlier *Graph
}

// pass is one try at a graph. Renders are cached, so a further pass costs little more than its plans.
type pass struct {
	*Graph
	*lessons
	claims    claims
	adopted   map[ownerKey]bool
	lookups   map[lookup]bool
	anywhere  map[string][]*object.Object
	fluxRoots int
	// again is set when the pass learned something that it needed earlier.
	again bool
}

type ownerKey struct {
	cluster string
	id      object.ID
}

// Build discovers the units of a tree.
func Build(ctx context.Context, files *tree.Tree, options Options) (*Graph, error) {
	start := Graph{ctx: ctx, options: options, files: files, scanner: scan.New(files, options.Memory), addresses: newAddressBook(options)}
	start.versions = findVersions(files, start.scanner)
	roots, err := start.findRoots()
	if err != nil {
		return nil, err
	}
	start.candidates = roots
	learned := &lessons{through: map[string]object.ID{}, late: map[string]bool{}}
	for passes := 1; ; passes++ {
		g := start
		g.byID, g.clusters, g.roots = map[string]*Node{}, map[string]*Cluster{}, map[string]*Node{}
		g.branches = map[string]bool{}
		p := &pass{
			Graph: &g, lessons: learned, claims: newClaims(),
			adopted: map[ownerKey]bool{}, lookups: map[lookup]bool{}, anywhere: map[string][]*object.Object{},
		}
		if err := p.run(roots); err != nil {
			return nil, err
		}
		if !p.again || passes == maxPasses {
			g.unsettled = p.again
			return &g, context.Cause(ctx)
		}
		learned.earlier = &g
	}
}

func (p *pass) run(roots []*root) error {
	var seeds, others []*root
	ranks := map[*root]int{}
	for _, r := range roots {
		if !r.seed && !p.options.Expand[r.id()] {
			others = append(others, r)
			continue
		}
		seeds, ranks[r] = append(seeds, r), p.rank(r)
		if p.late[r.id()] {
			ranks[r] += 1000
		}
	}
	slices.SortStableFunc(seeds, func(a, b *root) int { return cmp.Compare(ranks[a], ranks[b]) })

	var grown []*Node
	for _, r := range seeds {
		if r = p.claims.remainder(r); r == nil {
			continue
		}
		seed := p.addSeed(r)
		grown = append(grown, seed)
		if err := p.grow(seed); err != nil {
			return err
		}
	}
	for _, seed := range grown {
		p.reconsider(seed)
	}
	for _, r := range others {
		if r = p.claims.remainder(r); r != nil {
			p.addRoot(r, p.place(r, nil))
		}
	}
	p.again = p.addresses.changedMind() || p.again || p.lookedUpTooEarly()
	return p.checkSize()
}

func (p *pass) checkSize() error {
	if len(p.nodes) > p.options.Limits.Units {
		return fmt.Errorf("the repository has more than %d units, which is the units limit: raise it, or name folders under ignore", p.options.Limits.Units)
	}
	return nil
}

// addSeed renders a root to see its owners, which decide its cluster.
func (p *pass) addSeed(r *root) *Node {
	settings := p.clusterConfig(cmp.Or(p.configuredCluster(r), p.inheritedName(r)))
	objects := p.render(r.unit(settings.KubernetesVersion).Spec, settings.APIVersions, false).Objects
	seed := p.addRoot(r, p.place(r, p.ownersAmong(objects)))
	seed.expanded = true
	if r.configured != nil || r.command != nil {
		p.claims.add(seed)
	}
	return seed
}

func (p *pass) addRoot(r *root, at placement) *Node {
	cluster := p.enter(at.name, at.standalone)
	n := p.newNode(r.unit(cluster.config.KubernetesVersion), cluster, nil)
	if at.evidence != "" {
		n.Evidence += "; " + at.evidence
	}
	n.origin, p.roots[n.ID] = r, n
	if _, installed := p.through[n.ID]; !installed {
		p.add(n)
	}
	return n
}

// grow follows a seed's owners, level by level. An owner that looks for something
// not yet rendered waits while there is anything else to do.
func (p *pass) grow(seed *Node) error {
	var waiting []*proposal
	for opened := []*Node{seed}; len(opened) > 0 || len(waiting) > 0; {
		Each(opened, func(n *Node) { n.bare() })
		for _, n := range opened {
			waiting = append(waiting, p.proposals(n)...)
		}
		var ready, rest []*proposal
		for _, next := range waiting {
			if next.refresh(); next.missed() {
				rest = append(rest, next)
			} else {
				ready = append(ready, next)
			}
		}
		if len(ready) == 0 {
			ready, rest = rest, nil
		}
		opened, waiting = nil, rest
		for _, next := range ready {
			if n := p.accept(next); n.expanded {
				opened = append(opened, n)
			}
		}
		if err := cmp.Or(p.checkSize(), context.Cause(p.ctx)); err != nil {
			return err
		}
	}
	return nil
}

// proposals lists the owners that a unit renders and no other did before. That also ends cycles.
func (p *pass) proposals(holder *Node) []*proposal {
	result := holder.bare()
	if result.Stop != nil {
		p.claims.inherit(p.options.Base, holder)
	}
	only, installed := p.through[holder.ID]
	var proposals []*proposal
	for _, owner := range holder.placed(p.ownersAmong(result.Objects)) {
		if key := (ownerKey{holder.Cluster, owner.ID}); !p.adopted[key] && (!installed || owner.ID == only) {
			p.adopted[key] = true
			proposals = append(proposals, &proposal{pass: p, holder: holder, owner: owner})
		}
	}
	return proposals
}

func (g *Graph) ownersAmong(objects []*object.Object) []*object.Object {
	var owners []*object.Object
	for _, o := range objects {
		if g.controllerOf(o) != nil {
			owners = append(owners, o)
		}
	}
	return owners
}

func (g *Graph) controllerOf(o *object.Object) unit.Controller {
	for _, controller := range g.options.Controllers {
		if slices.Contains(controller.Owners(), object.ID{Group: o.Group, Kind: o.Kind}) {
			return controller
		}
	}
	return nil
}

// accept makes a unit of a planned owner.
func (p *pass) accept(next *proposal) *Node {
	holder, owner := next.holder, next.owner
	for _, asked := range next.lookups {
		p.lookups[asked] = true
	}
	u := &unit.Unit{Path: holder.Path, Owner: owner, Plan: next.plan, Evidence: fmt.Sprintf("%s, which %s renders", owner.ID, holder.ID)}
	if owner.Origin.Path != "" && !owner.Origin.Remote {
		u.Path = owner.Origin.Path
	}
	if holder.depth >= p.options.Limits.DiscoveryDepth {
		u.Spec = unit.Stopping(unit.Errored("it lies more than %d owners deep, which is the discoveryDepth limit", p.options.Limits.DiscoveryDepth))
	}
	n := p.newNode(u, p.enter(p.destinationName(holder, u.Destination), holder.cluster.standalone), holder)
	name := owner.Name
	if u.Generator {
		name = owner.Kind + ":" + name
	}
	u.ID = fmt.Sprintf("%s/%s/%s/%s", u.Cluster, u.Kind, cmp.Or(owner.Namespace, "-"), name)
	if p.byID[u.ID] != nil {
		u.ID += "@" + holder.Cluster
	}
	n.expanded = p.options.Expand[u.ID] || n.canHoldOwners()
	p.add(n)
	n.lookedUp, n.branches = next.found, next.branches
	for _, branch := range n.branches {
		p.branches[branch] = true
	}
	if !u.Generator && !p.options.Unclaimed[u.ID] {
		p.claims.add(n)
	}
	return n
}

// canHoldOwners is a guess for a remote source. One that is wrong is put right when the unit is reached.
func (n *Node) canHoldOwners() bool {
	if n.Generator || n.filesMention(scan.FluxOwners, scan.ArgoOwners) {
		return true
	}
	if !n.remote {
		return false
	}
	words := n.ownerWords()
	for _, input := range n.Spec.Inputs() {
		if input.Source.Kind == unit.SelfAt {
			return true
		}
		words = slices.Concat(words, scan.WordsIn([]byte(input.Source.String())))
	}
	return slices.Contains(words, scan.FluxOwners) || slices.Contains(words, scan.ArgoOwners)
}

// reconsider takes a seed out of the units when an owner turns out to install it.
func (p *pass) reconsider(seed *Node) {
	claimer := p.claims.claimer(seed.origin)
	_, installed := p.through[seed.ID]
	if claimer == nil && !installed || claimer == seed {
		return
	}
	if claimer != nil && claimer.root != seed {
		p.again = p.again || !p.late[seed.ID]
		p.late[seed.ID] = true
		return
	}
	tops := slices.DeleteFunc(slices.Clone(p.nodes), func(n *Node) bool { return n.parent != seed })
	if !installed {
		top := claimer
		for top.parent != seed {
			top = top.parent
		}
		// The seed's other owners must come from the unit that installs it, which can patch them.
		p.through[seed.ID], p.again = top.Owner.ID, p.again || len(tops) > 1
		p.remove(seed)
	}
	for _, top := range tops {
		holder := cmp.Or(claimer, top)
		top.Parent, top.Owner = nil, top.Owner.Placed(holder.ID, top.Owner.Cluster, top.Owner.Namespace)
		top.Evidence = fmt.Sprintf("%s is a root: it leads to the unit that installs its own folder, %s", top.Owner.ID, seed.Path)
	}
}

func (g *Graph) remove(n *Node) {
	is := func(other *Node) bool { return other == n }
	g.nodes = slices.DeleteFunc(g.nodes, is)
	n.cluster.nodes = slices.DeleteFunc(n.cluster.nodes, is)
	n.cluster.known.opened = nil
	delete(g.byID, n.ID)
}

// HidesOwners reports whether the unit renders owners that the graph has not followed.
func (n *Node) HidesOwners() bool {
	return !n.expanded && n.bare().Status() == unit.StatusRendered && len(n.graph.ownersAmong(n.bare().Objects)) > 0
}
