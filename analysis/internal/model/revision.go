package model

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// Revision is one side of the change.
type Revision interface {
	Tree() *tree.Tree
	// Catalog is what the review knows of kinds. Both sides of a change have the same.
	Catalog() *catalog.Catalog
	// HasOwners reports whether Argo CD or Flux installs any of the units.
	HasOwners() bool
	// ClusterNames lists the clusters, in order.
	ClusterNames() []string
	// Cluster returns a cluster's inventory, which is empty if the revision has no such cluster.
	Cluster(name string) Inventory
	// Unit renders the unit with that id, such as an object's Unit, or returns nil.
	Unit(id string) *unit.Rendered
	// Applier returns what applies the unit with that id, and whether there is such a unit. It renders nothing.
	Applier(id string) (unit.Applier, bool)
	// OwnedBy returns the unit whose owner has an object's cluster and identity, or nil. It renders nothing.
	OwnedBy(owner *object.Object) *unit.Unit
	// Readers lists the units that read a file of the repository.
	Readers(path string) []*unit.Rendered
	// FilesNaming lists the manifests that name a kind, whether or not a unit reads them.
	// Archives and test data are left out.
	FilesNaming(kind string) []string
	// Render renders any spec for a cluster, contained and cached like a unit. It is for what-if questions.
	Render(cluster string, spec unit.Spec) *unit.Result
	// Open returns a source's files.
	Open(unit.Source) (tree.FS, error)
}

// Inventory is all that one cluster holds. Its look-ups render units, so a rule first
// makes sure that a field it cares about has changed.
type Inventory interface {
	// Config is what the configuration says of the cluster, with its name and Kubernetes version filled in.
	Config() config.Cluster
	// Units lists the cluster's units without rendering them.
	Units() []*unit.Unit
	// List returns the objects of those kinds, in any group. It renders only the units that could hold one.
	List(kinds ...string) []*object.Object
	// All returns every object. It renders every unit.
	All() []*object.Object
	// Workloads is List for the kinds that describe pods.
	Workloads() []*object.Object
	// Declared is List for a question that every review asks: it leaves out the units
	// whose files in the repository do not name the kind, and so fetches no remote chart for it.
	Declared(kind string) []*object.Object
	// Get returns the object with that identity, or nil.
	Get(id object.ID) *object.Object
	// Unseen lists the units that could hold one of those kinds and did not render. What they hold is unknown.
	Unseen(kinds ...string) []*unit.Rendered
	// Holders returns the units that could hold a kind, also inside another object. It renders those that List does.
	Holders(kind string) []*unit.Rendered
	// Snapshot is what the live cluster held on some day, or nil. Both sides of a change have the same.
	Snapshot() *snapshot.Snapshot
	// Outside returns the snapshot's objects that git has neither on this side nor at base. An empty namespace or
	// name matches any.
	Outside(like object.ID) []*object.Object
	// Standalone is set when the cluster is one unit that nothing is known to install,
	// so that most of what surrounds it is unknown.
	Standalone() bool
}
