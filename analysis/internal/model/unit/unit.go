package unit

import (
	"fmt"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// Unit is one thing that renders to objects, at one revision.
type Unit struct {
	// ID is the same at base and at head.
	ID      string
	Cluster string
	// Path is the owner's file, or the folder of a unit that has no owner.
	Path string
	// Evidence says why this is a unit.
	Evidence string
	// Owner is the Application, Kustomization or HelmRelease, and Parent the unit that renders it.
	Owner  *object.Object
	Parent *Unit
	Plan
}

// Rendered is a unit with its result, whose objects are placed in the unit and its cluster.
type Rendered struct {
	*Unit
	*Result
}

// Plan is what a controller would do with an owner.
type Plan struct {
	Kind Kind
	// Spec is what to render. Stopping makes one for an owner that cannot be rendered.
	Spec Spec
	// Namespace is where objects land that name none.
	Namespace string
	// Destination names another cluster than the owner's, by its name or else its address.
	Destination string
	// Prune is set when objects that leave the unit are deleted.
	Prune bool
	// Generator is set when the unit makes its objects from its owner alone, as an ApplicationSet does.
	Generator bool
}

// Controller turns the owners of one GitOps tool into plans.
type Controller interface {
	// Owners lists the groups and kinds that it plans.
	Owners() []object.ID
	// Plan is quick and fetches nothing unless it must: it runs for every owner, reached or not.
	// It is called again when a look-up that found nothing would now find something.
	Plan(world World, owner *object.Object) Plan
}

// World is what a controller can see from an owner. Look-ups find other owners, the sources of Flux,
// AppProjects, ConfigMaps, Secrets and what makes Secrets.
type World interface {
	// Cluster is the owner's cluster, with its Kubernetes version filled in.
	Cluster() config.Cluster
	// Destination is the cluster that a Plan.Destination names, likewise.
	Destination(name string) config.Cluster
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
	// Open returns a source's files.
	Open(Source) (tree.FS, error)
}

// Address is how an owner names a git repository or an OCI artifact.
type Address struct {
	// URL is empty when the source object is not in the repository.
	URL string
	// Branch is known to be a branch, and Pin to be a tag, commit or digest; Revision can be either, or HEAD.
	Branch, Pin, Revision string
	// Range is a range of tags.
	Range string
	// Paths are what the owner reads from it. That they exist here is evidence.
	Paths []string
}

// stopping is a spec that ends as it was told to.
type stopping struct {
	Stop     *Stop
	Releases []Release
}

func init() { Register[stopping]() }

// Stopping returns a spec that does not render. The values of its releases are still checked.
func Stopping(stop *Stop, releases ...Release) Spec { return stopping{stop, releases} }

func (s stopping) Render(Env) *Result { return &Result{Stop: s.Stop, Releases: s.Releases} }
func (stopping) Inputs() []Input      { return nil }

// Name is what a message calls the unit, at the start of a sentence.
func (u *Unit) Name() string {
	switch {
	case u.Owner != nil:
		return fmt.Sprintf("%s `%s`", u.Owner.Kind, u.Owner.Name)
	case u.Kind == KindHelm:
		return "The chart `" + strings.Replace(strings.TrimPrefix(u.ID, "helm/"), ":", "` with `", 1) + "`"
	case u.Kind == KindKustomize:
		return fmt.Sprintf("The kustomization `%s`", u.Path)
	}
	return fmt.Sprintf("The folder `%s`", u.Path)
}
