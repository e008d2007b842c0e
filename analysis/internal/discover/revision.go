package discover

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Revision answers the questions that later stages ask of a finished graph. It implements model.Revision.
type Revision struct{ *Graph }

// HasOwners implements model.Revision.
func (r Revision) HasOwners() bool {
	return slices.ContainsFunc(r.nodes, func(n *Node) bool { return n.Owner != nil })
}

// ClusterNames implements model.Revision.
func (r Revision) ClusterNames() []string { return slices.Sorted(maps.Keys(r.clusters)) }

// Cluster implements model.Revision.
func (r Revision) Cluster(name string) model.Inventory { return r.clusterOrEmpty(name) }

func (r Revision) clusterOrEmpty(name string) *cluster {
	if c := r.clusters[name]; c != nil {
		return c
	}
	return r.newCluster(name, true)
}

// Unit implements model.Revision.
func (r Revision) Unit(id string) *unit.Rendered { return r.byID[id].Rendered() }

// Applier implements model.Revision.
func (r Revision) Applier(id string) (unit.Applier, bool) {
	if n := r.byID[id]; n != nil {
		return n.Applier, true
	}
	return r.options.unknownApplier(unit.KindManifests), false
}

// OwnedBy implements model.Revision.
func (r Revision) OwnedBy(owner *object.Object) *unit.Unit {
	if n := r.byOwner[ownerKey{owner.Cluster, owner.ID}]; n != nil {
		return n.Unit
	}
	return nil
}

// Readers implements model.Revision. A unit that stopped counts if it could have gone on to read the file.
func (r Revision) Readers(path string) (readers []*unit.Rendered) {
	touches := scan.Touching([]string{path})
	able := slices.DeleteFunc(slices.Clone(r.nodes), func(n *Node) bool { return !n.Generator && !touches(n.closures) })
	RenderAll(able)
	for _, n := range able {
		stopped := n.Rendered().Stop != nil && !n.Generator
		if stopped || r.hasRead(n.Rendered().Result, path) {
			readers = append(readers, n.Rendered())
		}
	}
	return readers
}

func (r Revision) hasRead(result *unit.Result, path string) bool {
	return slices.ContainsFunc(result.Reads, func(read unit.Read) bool {
		if read.Op != unit.ReadFile || !read.Source.Local() {
			return false
		}
		resolved, _ := r.files.Resolve(read.Path)
		return read.Path == path || resolved == path
	})
}

// Render implements model.Revision.
func (r Revision) Render(cluster string, spec unit.Spec) *unit.Result {
	c := r.clusterOrEmpty(cluster)
	return c.renderWithCRDs(spec, r.render(spec, c.config.APIVersions, true), true)
}

// Secrets implements redact.Side.
func (r Revision) Secrets() (values, makers []string) { return r.scanner.Secrets() }
