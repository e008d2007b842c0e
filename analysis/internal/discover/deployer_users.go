package discover

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// ourAddresses are the names that the repository under review is known by.
type ourAddresses []repoName

func newOurAddresses(options Options) ourAddresses {
	return slices.Collect(maps.Keys(newAddressBook(options, nil).own))
}

// holds reports whether a source is this repository, at any revision. The host is left aside, since a cluster can
// reach a forge by another name. That a folder exists here is no evidence: every application's has its "chart".
func (ours ourAddresses) holds(source unit.Source) bool {
	name := nameOf(source.URL)
	return slices.ContainsFunc(ours, func(own repoName) bool {
		return (source.Kind == unit.Git && own.path == name.path) || (source.Kind == unit.Artifact && own == name)
	})
}

// findUsers picks the units that name this repository, with no render. Of the others, one that did not render may
// hide some.
func (d *deployer) findUsers() {
	for _, n := range d.graph.nodes {
		switch {
		case d.namesUs(n), len(d.basesHere(n.closures)) > 0, d.findsClustersHere(n):
			d.users = append(d.users, n)
		case d.gap == nil && d.mayHideUsers(n):
			stop := n.bare().Stop
			d.gap = unit.Skipped("not all of its owners are known, since `%s` does not render: %s", n.ID, stop.Reason).
				WithRemedy("Review that repository with `leadline render --format units`, and mend what it says.")
			if d.gap.Offline = stop.Offline; stop.Status == unit.StatusError {
				d.gap.Status, d.gap.Remedy = stop.Status, stop.Remedy
			}
		}
	}
	if d.graph.unsettled {
		d.gap = unit.Errored("its owners keep changing each other")
	}
}

// findsClustersHere reports whether a generator's stand-in clusters are to be made from the paths of this repository.
func (d *deployer) findsClustersHere(n *Node) bool {
	if !n.Generator || n.Owner == nil || n.bare().Stop != nil || len(n.bare().StandIns) == 0 {
		return false
	}
	isOurs := func(address string) bool { return d.ours.holds(unit.Source{Kind: unit.Git, URL: address}) }
	if len(n.bare().Objects) == 0 {
		return slices.ContainsFunc(n.bare().LeftOut, func(lacking unit.LeftOut) bool { return isOurs(lacking.URL) })
	}
	// Over there it saw only the deployer's paths, which tell nothing if it reads none of them.
	return !slices.ContainsFunc(d.graph.nodes, func(child *Node) bool {
		return child.parent == n && (len(child.closures) > 0 || !d.namesUs(child))
	})
}

func (d *deployer) namesUs(n *Node) bool {
	return slices.ContainsFunc(n.Spec.Inputs(), func(input unit.Input) bool { return d.ours.holds(input.Source) })
}

// basesHere lists the remote bases that the kustomizations of a deployer take from this repository.
func (d *deployer) basesHere(closures []*scan.Closure) (bases []unit.Input) {
	for _, file := range scan.Kustomizations(closures) {
		if content := d.graph.files.Content(file); d.ours.namedIn(content, false) {
			bases = append(bases, kustomize.RemoteBases(content)...)
		}
	}
	return slices.DeleteFunc(bases, func(base unit.Input) bool { return !d.ours.holds(base.Source) })
}

// namedIn reports whether text holds this repository's path or, if that is enough, the last part of it.
func (ours ourAddresses) namedIn(text []byte, lastPart bool) bool {
	text = bytes.ToLower(text)
	return slices.ContainsFunc(ours, func(own repoName) bool {
		return bytes.Contains(text, []byte(own.path)) || (lastPart && bytes.Contains(text, []byte(path.Base(own.path))))
	})
}

// mayHideUsers reports whether a unit stopped before it showed its owners or its sources, and speaks of this
// repository. Flux's owners name only their source, which is mostly called after the repository.
func (d *deployer) mayHideUsers(n *Node) bool {
	unplanned := n.Owner != nil && len(n.Spec.Inputs()) == 0
	if (!n.expanded && !unplanned) || n.bare().Stop == nil {
		return false
	}
	if bareChart := n.origin != nil && n.origin.values == ""; bareChart && n.bare().Stop.NeedsValues {
		// Its values files make units of their own.
		if slices.ContainsFunc(d.graph.nodes, func(other *Node) bool { return other != n && other.Path == n.Path }) {
			return false
		}
	}
	if n.Owner != nil && d.ours.namedIn(n.Owner.Get("spec").JSON(), n.expanded) {
		return true
	}
	return !scan.Visit(n.closures, map[*scan.Closure]bool{}, func(closure *scan.Closure) bool {
		return !slices.ContainsFunc(closure.Files(), func(file string) bool {
			return d.ours.namedIn(d.graph.files.Content(file), true)
		})
	})
}
