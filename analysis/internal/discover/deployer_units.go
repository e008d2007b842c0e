package discover

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// addDeployed adds the units by which other repositories install this one. They come before the roots, which they
// claim. Their clusters are standalone, since what else the deployer installs there is not rendered.
func (b *builder) addDeployed() error {
	for _, d := range b.options.Deployers.list() {
		for _, user := range d.users {
			first, adopt := len(b.graph.nodes), b.adoptOwner
			if user.Owner == nil {
				adopt = b.adoptOverlay
			}
			if err := adopt(d, user); err != nil {
				return err
			}
			for _, n := range b.graph.nodes[first:] {
				n.OwnerSeen = n.Owner != nil && !user.cluster.standalone
				d.label(n)
			}
		}
		if d.gap != nil {
			b.addGap(d)
		}
	}
	return nil
}

// adoptCluster returns the key here of the cluster of a unit over there, and gives it the name that it has there.
func (b *builder) adoptCluster(d *deployer, n *Node) string {
	key := cmp.Or(d.renamed[n.Cluster], n.Cluster)
	if name := d.graph.ClusterName(n.Cluster); !strings.HasPrefix(name, ".") {
		b.nameCluster(key, name)
	}
	return key
}

// newOutsideRoot makes a node for something that lies in a deployer. It is not yet a unit.
func (b *builder) newOutsideRoot(d *deployer, u *unit.Unit, cluster string) *Node {
	n := b.newNode(u, b.clusterNamed(cluster, true), nil)
	n.origin, b.graph.roots[u.ID] = &root{source: d.source}, n
	return n
}

// adoptOwner plans an owner again as this repository sees it, and follows it if it reads the tree under review.
func (b *builder) adoptOwner(d *deployer, user *Node) error {
	cluster, set := b.adoptCluster(d, user.parent), user.parent
	if set.Generator && set.Owner != nil && b.graph.byOwner[ownerKey{cluster, set.Owner.ID}] != nil {
		// Its generator reads this repository, and has made its owners again.
		return nil
	}
	holds := &unit.Result{Objects: []*object.Object{d.export(user.Owner)}}
	if standIn := user.parent.standIn(user.Owner); standIn != nil {
		holds.StandIns = []unit.StandIn{*standIn}
		holds.StandIns[0].Owner = object.ID{}
	}
	// The holder stands for the unit that renders the owner over there.
	u := &unit.Unit{ID: d.name + "//" + user.parent.ID, Path: config.RepoFile, Plan: user.parent.Plan}
	u.Spec = unit.Stopping(nil)
	holder := b.newOutsideRoot(d, u, cluster)
	holder.bare = func() *unit.Result { return holds }

	trial := &pendingOwner{builder: b, holder: holder, owner: holder.placed(holds.Objects)[0]}
	trial.replan()
	closures, _ := b.closuresOf(trial.plan.Spec)
	if len(closures) == 0 && (!d.findsClustersHere(user) || b.generatesPinned(d, user)) {
		return nil
	}
	return b.followOwners(holder)
}

// generatesPinned reports whether an owner that a generator makes reads this repository at another revision.
func (b *builder) generatesPinned(d *deployer, generator *Node) bool {
	return slices.ContainsFunc(d.users, func(n *Node) bool {
		ours := slices.DeleteFunc(n.Spec.Inputs(), func(input unit.Input) bool { return !d.ours.holds(input.Source) })
		return n.parent == generator && len(b.following(ours)) == 0
	})
}

// adoptOverlay adds a kustomization that nothing installs over there, if a base of it follows the target branch.
func (b *builder) adoptOverlay(d *deployer, user *Node) error {
	bases := b.following(d.basesHere(user.closures))
	if len(bases) == 0 || user.Kind != unit.KindKustomize {
		return nil
	}
	cluster, r := b.adoptCluster(d, user), root{Candidate: user.origin.Candidate, source: d.source}
	u := r.unit(b.clusterConfig(cluster))
	u.ID, u.Spec = user.ID+"@"+d.name, unit.Redirect(u.Spec, bases)
	u.Title = fmt.Sprintf("%s of `%s`", user.Name(), d.name)
	u.Evidence = fmt.Sprintf("a kustomization in %s that takes a base from this repository", d.source)
	u.Applier = b.options.unknownApplier(u.Kind)
	n := b.newOutsideRoot(d, u, cluster)
	n.Path, n.expanded = pathHere(n), user.expanded || b.known.expand[n.ID] || n.canHoldOwners()
	b.add(n)
	if !b.known.claimsNothing[n.ID] {
		b.claims.add(n)
	}
	if !n.expanded {
		return nil
	}
	return b.followOwners(n)
}

// following keeps the inputs from this repository that follow the target branch.
func (b *builder) following(inputs []unit.Input) []unit.Input {
	return slices.DeleteFunc(inputs, func(input unit.Input) bool {
		return !b.addresses.followsTarget(unit.Address{Revision: input.Source.Ref, Range: input.Source.Range})
	})
}

// label says of an owner that it lies in the deployer, and gives its unit a path in this repository.
func (d *deployer) label(n *Node) {
	if n.parent == nil || n.graph.byID[n.parent.ID] == n.parent {
		return
	}
	n.Parent, n.Path = nil, pathHere(n)
	n.Title = fmt.Sprintf("%s of `%s`", n.Owner.Title(), d.name)
	n.Evidence = fmt.Sprintf("%s, in %s", n.Owner.ID, n.Owner.Origin.Path)
}

// pathHere is the first place that a unit reads in the tree under review, or else the file that names its deployer.
func pathHere(n *Node) string {
	first := find.First(n.Spec.Inputs(), func(input unit.Input) bool { return input.Source.Local() })
	return cmp.Or(first.Path, config.RepoFile)
}

// addGap adds a unit for the owners that could not be seen. It could read whatever renders here, and claims nothing.
func (b *builder) addGap(d *deployer) {
	key := "./@" + d.name
	b.nameCluster(key, "unknown")
	n := b.newOutsideRoot(d, &unit.Unit{
		ID: "deployedBy/" + d.name, Path: config.RepoFile, Evidence: "named under deployedBy in " + config.RepoFile,
		Title: fmt.Sprintf("The repository `%s`, which may deploy it,", d.name),
		Plan:  unit.Plan{Kind: unit.KindManifests, Spec: unit.Stopping(d.gap)},
	}, key)
	for _, r := range b.candidates {
		closures, _ := b.closuresOf(r.unit(n.cluster.config).Spec)
		n.closures = append(n.closures, closures...)
	}
	b.add(n)
}

// DeployerNotes says what is amiss with the repositories under deployedBy.
func (r Revision) DeployerNotes() (notes []string) {
	for _, d := range r.options.Deployers.list() {
		notes = append(notes, d.notes...)
		isItsUnit := func(n *Node) bool { return r.options.Deployers.above(n) == d }
		if !slices.ContainsFunc(r.nodes, isItsUnit) {
			notes = append(notes, fmt.Sprintf("`%s` is listed under `deployedBy`, and nothing in it follows "+
				"this branch of this repository.", d.name))
		}
	}
	return notes
}

// above returns the deployer that a unit comes from, or nil.
func (all *Deployers) above(n *Node) *deployer {
	return find.First(all.list(), func(d *deployer) bool { return n.root.origin.source == d.source })
}
