package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// planned asks the owner's controller for its plan.
func (p *pendingOwner) planned() unit.Plan {
	d := p.builder.options.Deployers.above(p.holder)
	if d == nil {
		return p.controller().Plan(p, p.owner)
	}
	theirs := &pendingOwner{builder: d.builder, holder: d.holderIn(p.holder.Cluster), owner: p.owner}
	plan := p.controller().Plan(deployerWorld{pendingOwner: p, deployer: d, theirs: theirs}, p.owner)
	var overlays []*scan.Closure
	for _, input := range plan.Spec.Inputs() {
		if input.Source.Kind == unit.Git && input.Source.URL == d.source.URL {
			overlays = append(overlays, d.graph.scanner.Closure(input))
		}
	}
	plan.Spec = unit.Redirect(plan.Spec, p.builder.following(d.basesHere(overlays)))
	return plan
}

// holderIn stands for a unit of the deployer's graph, in the cluster that has that key here.
func (d *deployer) holderIn(here string) *Node {
	c := Revision{Graph: d.graph}.clusterOrEmpty(strings.TrimSuffix(here, "@"+d.name))
	u := &unit.Unit{Cluster: c.config.Name, ClusterName: d.graph.ClusterName(c.config.Name)}
	return &Node{Unit: u, graph: d.graph, cluster: c}
}

// deployerWorld is the unit.World of an owner that a deployer installs. It sees the objects of both repositories.
type deployerWorld struct {
	*pendingOwner
	deployer *deployer
	// theirs is the same owner in the deployer's graph.
	theirs *pendingOwner
}

// Installation and Settings go by the deployer, unless it says nothing of the controller.
func (w deployerWorld) Installation() unit.Installation {
	if shown := w.theirs.Installation(); len(shown.Versions)+len(shown.Switches) > 0 {
		return shown
	}
	return w.pendingOwner.Installation()
}

func (w deployerWorld) Settings() unit.Settings {
	if shown := w.theirs.Settings(); !shown.Empty() {
		return shown
	}
	return w.pendingOwner.Settings()
}

func (w deployerWorld) Find(id object.ID) *object.Object {
	if found := w.pendingOwner.Find(id); found != nil {
		return found
	}
	w.deployer.mu.Lock()
	defer w.deployer.mu.Unlock()
	return w.deployer.export(w.theirs.Find(id))
}

func (w deployerWorld) List(group, kind string) []*object.Object {
	return w.fromBoth((*pendingOwner).List, group, kind)
}

func (w deployerWorld) Anywhere(group, kind string) []*object.Object {
	return w.fromBoth((*pendingOwner).Anywhere, group, kind)
}

func (w deployerWorld) fromBoth(
	list func(p *pendingOwner, group, kind string) []*object.Object, group, kind string,
) []*object.Object {
	found := slices.Clip(list(w.pendingOwner, group, kind))
	w.deployer.mu.Lock()
	defer w.deployer.mu.Unlock()
	for _, o := range list(w.theirs, group, kind) {
		found = append(found, w.deployer.export(o))
	}
	return found
}

// Locate gives the deployer's own addresses the spelling that the configuration has, by which it is known to be read.
func (w deployerWorld) Locate(address unit.Address) (unit.Source, string) {
	d := w.deployer
	d.mu.Lock()
	defer d.mu.Unlock()
	if w.builder.IsSelf(address.URL) || (!w.owner.Origin.Remote && !d.graph.IsSelf(address.URL)) {
		return w.pendingOwner.Locate(address)
	}
	source, root := w.theirs.Locate(address)
	switch {
	case source.Local() && (address.URL == "" || isArtifact(address)):
		source = d.source
	case source.Local():
		source = unit.Source{Kind: unit.Git, URL: d.source.URL, Ref: cmp.Or(address.Branch, address.Revision)}
	case source.Kind == unit.SelfAt:
		source.Kind, source.URL = unit.Git, d.source.URL
	}
	return source, root
}

// export returns an object of the deployer, which can be nil, with an origin that is no file of this repository.
func (d *deployer) export(o *object.Object) *object.Object {
	if o == nil {
		return nil
	}
	exported := o.Placed("", o.Cluster, o.Namespace)
	exported.Origin = object.Origin{
		Path: d.source.URL + "//" + o.Origin.Path, Remote: true, Snapshot: o.Origin.Snapshot,
	}
	return exported
}
