package unit

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// Planner turns the owners of one GitOps tool into plans.
type Planner interface {
	// Owners lists the groups and kinds that it plans.
	Owners() []object.ID
	// Plan is quick and fetches nothing unless it must: it runs for every owner, reached or not.
	// It is called again when a look-up that found nothing would now find something.
	Plan(world World, owner *object.Object) Plan
}

// World is what a controller can see from an owner. Look-ups find objects of any kind, in the units
// that hold owners and in those whose files in this repository name that kind.
type World interface {
	// Cluster is the owner's cluster, with its Kubernetes version filled in.
	Cluster() config.Cluster
	// Destination is the cluster that a Plan.Destination names, likewise.
	Destination(name string) config.Cluster
	// Installation is what the repository shows of the controller itself, for the owner's cluster.
	Installation() Installation
	Surroundings
	Config() config.Repo
	Plugins() []config.Plugin
	// Find returns the object of the owner's cluster, or nil. One that names no namespace is in any.
	Find(id object.ID) *object.Object
	// List returns the objects of a kind in the owner's cluster.
	List(group, kind string) []*object.Object
	// Anywhere returns the objects of a kind in any manifest of the repository, rendered by a unit or not.
	Anywhere(group, kind string) []*object.Object
	// Locate decides whether an address is this repository, and at which revision.
	// Paths in the source lie under root, which is "." but for an artifact rooted in a subfolder.
	Locate(Address) (source Source, root string)
	// OneSided lists the files that the change adds or removes. It is the same at base and at head.
	OneSided() []string
	// Open returns a source's files.
	Open(Source) (tree.FS, error)
}

// Address is how an owner names a git repository or an OCI artifact.
type Address struct {
	// URL is empty when the source object is not in the repository.
	URL string
	// Branch is known to be a branch, and Pin to be a tag, commit or digest; Revision can be either, or HEAD.
	Branch, Pin, Revision string
	// Range is a range of tags. With TagPrefix, it is matched against what follows that prefix in a tag.
	Range, TagPrefix string
	// Paths are what the owner reads from it. That they exist here is evidence.
	Paths []string
	// Name tells apart the sources that have no URL.
	Name string
	// Packed is set for an artifact or a bucket, which can be filled from any folder.
	Packed bool
	// Bootstrap is set for the source that the controller itself was installed from.
	Bootstrap bool
}
